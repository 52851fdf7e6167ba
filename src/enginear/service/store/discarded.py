"""Files whose rows were deleted.

Triggers list them in the same transaction, so a crash leaves none behind.
"""

from enginear.service.store.schema import Db


def every(db: Db) -> list[tuple[str, str]]:
    """Each with its folder."""
    return list(map(tuple, db.execute("SELECT folder, name FROM discarded")))


def forget(db: Db, files: list[tuple[str, str]]) -> None:
    db.executemany("DELETE FROM discarded WHERE folder = ? AND name = ?", files)
