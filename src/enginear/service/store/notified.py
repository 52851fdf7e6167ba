"""The last notification that each receiver got about each machine."""

from enginear.service.store.outbox import Delivery
from enginear.service.store.schema import Db


def told_before(db: Db, delivery: Delivery) -> str:
    """The last notification, if it is still valid.

    After missed changes, an old alarm must not count as this one.
    """
    change = delivery.change
    query = "SELECT told_state FROM notified WHERE output = ? AND machine_id = ? AND last_state = ?"
    row = db.execute(query, (delivery.output, change.machine_id, change.previous_state)).fetchone()
    return str(row["told_state"]) if row else change.previous_state


def note(db: Db, delivery: Delivery, *, told: str) -> None:
    """Store what was sent, unless the machine has been deleted."""
    db.execute(
        "INSERT OR REPLACE INTO notified SELECT ?, id, ?, ? FROM machines WHERE id = ?",
        (delivery.output, told, delivery.change.state, delivery.change.machine_id),
    )
