"""Everything that the library raises on purpose. Each message names the file, the cause and the remedy."""

import re

from enginear.messages import Message, as_message, terminal


class EnginearError(Exception):
    """The base class of every error that the user can correct.

    Its argument is a Message. It may be a plain sentence if only the command line or a program can cause it.

    >>> try:
    ...     enginear.load("pump.enginear").with_limit(99)
    ... except enginear.EnginearError as error:
    ...     error.code
    'bad-option'
    """

    @property
    def message(self) -> Message:
        """The cause and the remedy, as a Message."""
        return self.args[0] if self.args and isinstance(self.args[0], Message) else as_message(str(self))

    @property
    def code(self) -> str:
        """A stable code for programs: a cause such as `too-short`, or a kind such as `bad-option`."""
        kind = re.sub(r"\B(?=[A-Z])", "-", type(self).__name__).lower()
        return kind if self.message.code in ("text", *terminal.WORDINGS) else self.message.code


class UnreadableSound(EnginearError):
    """A file or array could not be turned into samples."""


class SoundTooLong(EnginearError):
    """A recording is readable, but runs past the limit that it was given."""


class UnusableSound(EnginearError):
    """The samples were read, but hold nothing to work on."""


class BadDataset(EnginearError):
    """A folder or manifest cannot be trained or evaluated on."""


class NotAMachine(BadDataset):
    """Some training recordings hold talk and no machine. `groups` are those of their examples."""

    def __init__(self, message: Message, groups: tuple[str, ...]) -> None:
        super().__init__(message, groups)
        self.groups = groups

    def __str__(self) -> str:
        return self.message


class BadRecipe(EnginearError):
    """A recipe is unknown, or one of its settings is wrong."""


class BadModel(EnginearError):
    """A model file is missing, damaged, foreign or from a newer release."""


class BadOption(EnginearError):
    """An argument is out of range, or does not go with another."""


class CannotWrite(EnginearError):
    """A result could not be saved."""


class MissingExtra(EnginearError):
    """An optional dependency is not installed."""

    def __init__(self, purpose: str, extra: str) -> None:
        super().__init__(purpose, extra)

    def __str__(self) -> str:
        purpose, extra = self.args
        return f'{purpose} needs the `{extra}` extra. In enginear\'s folder, run: pip install ".[{extra}]"'
