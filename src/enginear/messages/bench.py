"""The messages of `enginear test`. Only the command line shows them, so they are not translated."""

from enginear.messages.wording import Wording

WORDINGS = {
    "bad-serial": Wording("A serial has 1 to {longest} characters.", "Scan or type it again."),
    "no-file-for-serial": Wording(
        "{folder} has {n:# recording} named {serial}.", "Put exactly one there, and test again."
    ),
    "changed-while-judged": Wording(
        "{name} changed while it was judged.", "Test again when the recorder has finished."
    ),
    "sound-unhashed": Wording(
        "{name} cannot be read twice, so its hash cannot be logged.", "Give an ordinary file."
    ),
    "same-sound": Wording(
        "This is the same sound as that of {serial}.", "Check the recorder, and record this unit again."
    ),
    "bench-needs-healthy": Wording(
        "This model has no healthy label, so no unit could pass.", "Train it again with --healthy."
    ),
    "log-unwritten": Wording(
        "The log {name} could not be written: {cause}.",
        "Close any program that has it open, or free some space. Then test again.",
    ),
    "log-busy": Wording(
        "Another program has held the log {name} for {wait_s:g} s.", "Close it, and test again."
    ),
    "not-a-log": Wording(
        "{name} is not a test log, or a spreadsheet has changed its columns, separator or encoding.",
        "Give --log a new name that ends in .csv.",
    ),
}
