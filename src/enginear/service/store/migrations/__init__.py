"""Create the tables, or migrate them in numbered steps. It is one transaction, so a crash changes nothing.

A step works on plain rows and imports none of today's classes, so its result never changes. Once a version is
released, neither do its tables. To change them, copy the newest file of tables, and add a step.
"""

from enginear.service.store.migrations import to_version2, to_version3, version3_tables
from enginear.service.store.rows import Db

STEPS = {2: to_version2.migrate, 3: to_version3.migrate}  # by the version that each one reaches
VERSION = max(STEPS)


def upgrade(db: Db, version: int) -> None:
    """Bring a database to the newest version. An empty one has version 0."""
    if version == 0:
        for statement in version3_tables.TABLES.split(";\n"):  # `executescript` would end the transaction
            db.execute(statement)
    else:
        for reached in range(version + 1, VERSION + 1):
            STEPS[reached](db)
    db.execute(f"PRAGMA user_version = {VERSION}")
