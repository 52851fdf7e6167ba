"""The outputs: how each is doing, and a test message."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from enginear.messages import Message, in_app_words
from enginear.service.errors import NotFound
from enginear.service.outputs.status import statuses
from enginear.service.store import audit, outbox
from enginear.service.web.inputs import ADMIN, TheContext, TheSite

router = APIRouter(tags=["outputs"])


class OutputStatus(BaseModel):
    name: str = Field(description="`webhook`, `mqtt`, or such as `notify-ntfys-1`. Never its address.")
    title: str
    trouble: str | None
    n_owed: int = Field(description="With good news that waits until it has lasted.")
    n_given_up: int
    is_running: bool = Field(description="False where the server was started without it.")


class OutputTest(BaseModel):
    delivered: bool
    trouble: str | None


@router.get("/outputs")
def list_outputs(context: TheContext) -> list[OutputStatus]:
    return [
        OutputStatus.model_validate(
            vars(one)
            | {"title": in_app_words(one.title), "trouble": one.trouble and in_app_words(one.trouble)}
        )
        for one in statuses(context.site, context.outputs)
    ]


@router.post("/outputs/{name}/test", dependencies=ADMIN)
def send_test(context: TheContext, name: str) -> OutputTest:
    """Send a test message now, and wait for the outcome. If it arrives, what is owed is tried at once."""
    output = next((output for output in context.outputs if output.name == name), None)
    if output is None:
        raise NotFound(Message("no-such-output"))
    trouble = output.test()
    return OutputTest(delivered=trouble is None, trouble=trouble and in_app_words(trouble))


@router.delete("/outputs/{name}/alerts", status_code=204)
def dismiss_alerts(site: TheSite, name: str) -> None:
    """Those that were given up, or all if the server was started without this output."""
    with site.database.transaction() as db:
        outbox.dismiss_all(db, name, site.outputs)
        audit.note(db, "alert-dismissed", before={"output": name[:80]})
