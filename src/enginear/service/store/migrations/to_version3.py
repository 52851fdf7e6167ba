"""From version 2 to 3."""

from enginear.service.store.schema import Db

_SECOND_TAKES = (
    "ALTER TABLE recordings ADD COLUMN second_take_of TEXT",
    "ALTER TABLE recordings ADD COLUMN stands_alone INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE recordings ADD COLUMN take TEXT",
    "ALTER TABLE recordings ADD COLUMN other_take_id TEXT",
    # A new recording cleared a Check at once then, and the upgrade must not bring that Check back.
    "UPDATE recordings SET stands_alone = 1",
)
_RENEWING = ("ALTER TABLE machines ADD COLUMN renewed_version INTEGER",)


def migrate(db: Db) -> None:
    for statement in (*_SECOND_TAKES, *_RENEWING):
        db.execute(statement)
