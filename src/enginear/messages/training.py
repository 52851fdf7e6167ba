"""What training says of its recordings and its model, and why a model file cannot be opened."""

from enginear.messages.wording import Wording

WORDINGS = {
    "sister-needs-healthy": Wording(
        "The faults of {name} can be used only if both machines have healthy recordings.",
        "Without them, a fault cannot be told from the sound of another unit.",
    ),
    "sister-hears-otherwise": Wording(
        "{name} was trained with another recipe, release or sample rate.",
        "Train it again like this machine, or give its recordings.",
    ),
    "sister-without-faults": Wording(
        "{name} has no fault that can be told from its healthy sound.", "Record more of both."
    ),
    "sister-faults": Wording("It also names these faults of {name}: {faults}."),
    "about": Wording("{name}: {message}"),
    "sentences": Wording("{sentences: }"),
    # Refusals
    "bad-recordings": Wording("{n:# recording} cannot be used. Fix or remove:\n  {problems:\n  }"),
    "too-much-sound": Wording(
        "Training accepts {limit_h} hours of sound at most.", "Choose fewer or shorter recordings."
    ),
    "rate-too-low-to-train": Wording(
        "The sample rate, {rate_hz:g} Hz, is too low.", "Record at 4000 Hz or more."
    ),
    # Warnings
    "duplicate": Wording(
        "{name} is a duplicate of {original}, so they count as one recording.", "Remove one."
    ),
    "duplicate-with-two-labels": Wording(
        "{original} ('{original_label}') and {name} ('{label}') are the same sound under two labels.",
        "Remove the wrong one.",
    ),
    "sounds-like-another": Wording(
        "{name} is labelled '{label}' but sounds like '{guess}'.", "Is it mislabelled?"
    ),
    "unlike-its-label": Wording(
        "{name} is unlike the other '{label}' recordings, and the model now accepts that sound as '{label}'.",
        "Is it mislabelled?",
    ),
    "thinned": Wording("It is long, so training used one part in {stride}, spread evenly."),
    "narrowed": Wording(
        "The model listens only up to {top_hz:g} Hz, since {name} was recorded at {rate_hz:g} Hz."
    ),
    "clips-left-out": Wording("Training left out {n:# clip} that it cannot use. The first is {first}"),
    "clips-unjudged": Wording(
        "{n:# test clip} could not be judged, and got the highest score. The first is {first}"
    ),
    # Trust
    "one-condition": Wording(
        "This model knows only '{label}': it can say that the sound has changed, not why."
    ),
    "limits-from": Wording("Its limits come from {n:# held-out recording}."),
    "limits-from-units": Wording("The limits come from {n:# good unit}, each left out of training in turn."),
    "few-units": Wording(
        "With {n:# good unit}, there are too few units to vouch for a new one, which may not pass.",
        "Record {needed} or more. If the groups are all one machine, leave the group column out.",
        "",
    ),
    "few-groups": Wording(
        "If the {n} healthy groups are different units, they are too few to vouch for a new one, and a "
        "faulty one may pass.",
        "For a test bench, record {needed} or more units and train with --fixed-microphone.",
        "",
    ),
    "limit-chosen": Wording(
        "A chosen limit of {limit:g} replaces the trained ones. Sound at that limit has a `change` of 1."
    ),
    "vouches-for": Wording(  # only in stored summaries
        "{n:# recording} of '{label}' set a limit of about {spread_db:.1f} dB: a smaller change of the "
        "spectrum may not be noticed. Other speeds, loads or places may give 'unsure'."
    ),
    "wide-baseline": Wording(
        "The healthy recordings differ so much from each other that a mild fault may pass as OK. They may "
        "mix speeds, loads or places, or the noise around the machine may keep changing.",
        "Record closer to the machine, or train one model for each speed and load.",
        "Record closer to the machine, at one speed and load.",
    ),
    "outdated-model": Wording(
        "This model is from an older enginear, and does not allow for another spot, phone or speed.",
        "Train it again on the same recordings for a verdict that holds on a later visit.",
        "Train a new model, which does allow for them.",
    ),
    "accuracy-unknown": Wording("Its accuracy is not known."),
    "held-out-accuracy": Wording(
        "Held-out accuracy: {accuracy:.0%}, averaged over conditions, on {n:# recording}."
    ),
    "confuses-conditions": Wording("It confuses some conditions, so do not act on a best guess."),
    "few-recordings": Wording("That is promising, but is based on few recordings."),
    "trustworthy": Wording("A match can be trusted at the speeds, loads and positions recorded."),
    "nothing-held-out": Wording(
        "With only one recording or group of '{labels:', '}', nothing could be held out for testing. "
        "Its limits are a cautious guess."
    ),
    # Advice
    "more-of": Wording("{n} more of '{label}'"),
    "record-more": Wording("Record {wanted}, on different days and at each speed and load in use."),
    "record-apart": Wording(
        "Record '{label}' and '{rival}' closer, from one position, at one speed and load."
    ),
    "record-faults": Wording(
        "When a fault is found, record it before the repair, so that the next model can name it."
    ),
    "add-doubtful": Wording("Add any recording that gets 'unsure' or 'unknown', when you know what it was."),
    # The model file
    "not-a-model": Wording(
        "{name} is not an enginear model.",
        "Give a file made by `enginear train`.",
        "Choose a file whose name ends in “.enginear”.",
    ),
    "model-unopened": Wording("{name} could not be opened: {cause}.", "Give a model file's path."),
    "model-newer": Wording(
        "{name} has format version {version}, and this enginear reads up to {known}.", "Upgrade enginear."
    ),
    "model-needs-newer": Wording("{name} was trained by a newer method than this one.", "Upgrade enginear."),
    "model-corrupt": Wording(
        "{name} is damaged: it is cut short or corrupt.", "Restore a copy, or train it again."
    ),
    "model-malformed": Wording(
        "{name} is damaged: its contents are not those of a model.", "Restore a copy, or train it again."
    ),
    "model-too-large": Wording(
        "{name} is damaged: it unpacks to more than {limit_mb:,} MB.", "Restore a copy, or train it again."
    ),
    "events-model": Wording(
        "This model judges one whole event, such as a start-up, and cannot follow continuous sound.",
        "Use `enginear diagnose` on each event, or train without --events.",
        "Record one event instead.",
    ),
    "no-such-condition": Wording(
        "There is no condition '{asked}'.", "Give {option} one of: {labels}.", "Choose one of: {labels}."
    ),
}
