"""The outputs that send alerts: their health, and test messages."""

from fastapi import APIRouter
from pydantic import Field

from enginear.messages import Message
from enginear.service.errors import NotFound
from enginear.service.outputs.output import health_of
from enginear.service.store import audit, outbox
from enginear.service.web.answers import Answer, Words
from enginear.service.web.inputs import ADMIN, TheContext, TheSite

router = APIRouter(tags=["outputs"])


class OutputStatus(Answer):
    name: str = Field(
        description="`webhook`, `mqtt`, or a name like `notify-ntfys-1`. It is never the address."
    )
    title: Words
    trouble: Words | None
    n_owed: int = Field(description="The alerts still to be sent, including good news that is delayed.")
    n_given_up: int
    is_running: bool = Field(description="It is false if the server was started without this output.")


class OutputTest(Answer):
    delivered: bool
    trouble: Words | None


@router.get("/outputs")
def list_outputs(context: TheContext) -> list[OutputStatus]:
    """List the outputs, each with its last error and its number of waiting alerts."""
    return list(map(OutputStatus.of, health_of(context.site, context.outputs)))


@router.post("/outputs/{name}/test", dependencies=ADMIN)
def send_test(context: TheContext, name: str) -> OutputTest:
    """Send a test message now, and wait for the outcome. If it arrives, waiting alerts are sent at once."""
    output = next((output for output in context.outputs if output.name == name), None)
    if output is None:
        raise NotFound(Message("no-such-output"))
    trouble = output.test()
    return OutputTest(delivered=trouble is None, trouble=trouble)


@router.delete("/outputs/{name}/alerts", status_code=204)
def dismiss_alerts(site: TheSite, name: str) -> None:
    """Dismiss the alerts that were given up, or all of them if the server was started without this output."""
    with site.database.transaction() as db:
        outbox.dismiss_all(db, name, site.outputs)
        audit.note(db, "alert-dismissed", before={"output": name[:80]})
