"""Why the service refuses something. `web/guard.py` gives each kind its HTTP status."""

from enginear.errors import EnginearError
from enginear.messages import Message


class Refused(EnginearError):
    """What was sent cannot be used."""


class NotPaired(EnginearError):
    """The token is missing or wrong."""


class Forbidden(EnginearError):
    """The request comes from another site, is meant for another host, or needs a higher role."""


class NotFound(EnginearError):
    """It does not exist."""


class Stalled(EnginearError):
    """The sender stopped sending."""


class Conflict(EnginearError):
    """It conflicts with what is stored."""


class TooLarge(EnginearError):
    """The request is larger than the limit."""


class Busy(EnginearError):
    """Too many requests of this kind are running."""


class DiskFull(EnginearError):
    def __init__(self) -> None:
        super().__init__(Message("disk-full"))


class CannotServe(EnginearError):
    """The service could not start."""
