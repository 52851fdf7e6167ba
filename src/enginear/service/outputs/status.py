"""How each output is doing, and what is left of those that the server was started without."""

from collections.abc import Sequence
from dataclasses import dataclass

from enginear.messages import Message
from enginear.service.fleet.site import Site
from enginear.service.outputs.output import Output
from enginear.service.store import outbox


@dataclass(frozen=True)
class Status:
    name: str
    title: str
    trouble: Message | None
    n_owed: int
    n_given_up: int
    is_running: bool


def statuses(site: Site, outputs: Sequence[Output]) -> list[Status]:
    running = {output.name: output for output in outputs}
    with site.database.reading() as db:
        backlogs = {name: outbox.backlog(db, name) for name in [*running, *outbox.outputs(db)]}
    found = []
    for name, owed in backlogs.items():
        if output := running.get(name):
            title, trouble = output.title, output.trouble or owed.last_error or output.last_failure
        else:
            title, trouble = name, Message("output-left-out")
        found.append(Status(name, title, trouble, owed.n_owed, owed.n_given_up, name in running))
    return found
