"""Why the service refuses something. `web/guard.py` gives each kind its HTTP status."""

from enginear.errors import EnginearError
from enginear.messages import Message


class Refused(EnginearError):
    """What was sent cannot be used."""


class NotPaired(EnginearError):
    """The token is missing or wrong."""


class Forbidden(EnginearError):
    """The request comes from another site, is meant for another host, or goes past the caller's role."""


class NotFound(EnginearError):
    """It does not exist."""


class Stalled(EnginearError):
    """The sender stopped sending."""


class Conflict(EnginearError):
    """It conflicts with what is stored."""


class TooLarge(EnginearError):
    """More bytes than the limit."""


class Busy(EnginearError):
    """Too much at once."""


class DiskFull(EnginearError):
    def __init__(self) -> None:
        super().__init__(Message("disk-full"))


class CannotServe(EnginearError):
    """The service could not start."""
