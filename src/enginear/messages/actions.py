"""What the service says of sisters, of actions, and of recordings that were taken away."""

from enginear.messages.wording import Wording

WORDINGS = {
    # A machine that has no baseline yet
    "like-its-sisters": Wording("Like its sisters"),
    "unlike-its-sisters": Wording("Unlike its sisters, which can be normal"),
    "learning-and": Wording("Learning its healthy sound. {finding}"),
    "like-sisters-fault": Wording("May be {label}, as on a sister"),
    "day-one-fault": Wording(
        "It has no baseline yet, and it sounds like the fault “{label}” of {sister}.",
        "Inspect the machine before it learns this sound as healthy.",
    ),
    "day-one-damage": Wording(
        "It has no baseline yet, and the measured lines point to a fault.",
        "Inspect the machine before it learns this sound as healthy.",
    ),
    "day-one": Wording(
        "Its sisters cannot show that it is healthy, since each unit has its own sound.",
        "If it runs well, say so, and it learns its own.",
    ),
    "may-be-faulty": Wording(
        "{finding}.",
        "Inspect the machine first: a fault that is learnt as healthy raises no alarm.",
    ),
    "not-learnt": Wording("Not learnt as healthy. {warning}"),
    # What to check first
    "first-close-it": Wording("It no longer sounds wrong. Close this action with what was found."),
    "first-repair": Wording("Repair “{label}”. Then record the machine, and confirm that it is healthy."),
    "first-named-fault": Wording("Look for “{label}” first."),
    "first-measured": Wording("{title}. {remedy}"),
    "first-inspect": Wording("Inspect the machine."),
    "first-bearing": Wording("Inspect the bearing, and plan to replace it."),
    "first-unbalance": Wording("Check the rotor for dirt or lost weights, and the shaft with a dial gauge."),
    "first-misalignment": Wording("Check the coupling and the alignment."),
    "first-supply": Wording("Measure the three phase currents."),
    "first-rotor-bars": Wording("Have the motor's current analysed under load."),
    "first-looseness": Wording("Check the feet, the bolts and the bearing fits."),
    "first-gear": Wording("Inspect the gear teeth and the oil."),
    "first-blades": Wording("Inspect and clean the blades."),
    "first-misfire": Wording("Check each cylinder's fuel, ignition and compression."),
    "first-for-knocking": Wording("It knocks more. Check the bearings, and look for loose parts."),
    "first-for-tone": Wording("It has a new tone. Look for rubbing, a dry bearing or a slipping belt."),
    "first-for-rhythm": Wording("Its rhythm has changed. Check the load, the coupling and the blades."),
    "first-for-change": Wording(
        "Check that it runs at its usual speed and load. Then listen at the bearings, and check the mounts."
    ),
    # Urgency, in a message to a person
    "urgency-now": Wording("Look at it now."),
    "urgency-today": Wording("Look at it today."),
    "urgency-this-week": Wording("Look at it this week."),
    "urgency-next-round": Wording("Look at it on the next round."),
    # Refusals
    "no-such-action": Wording("There is no such action."),
    "action-closed": Wording("This action is closed already."),
    "fault-was-confirmed": Wording(
        "Somebody has confirmed a fault in this sound, so it cannot be learnt as healthy.",
        "After a repair, close the action with that fault. If the answer was wrong, correct the recording.",
    ),
    "sent-again-since": Wording(
        "This recording was sent again after it was deleted, so it is there already."
    ),
    # An alarm or a check that ended without a new recording
    "after-deletion": Wording("{headline}. {ended} ended because {person} deleted a recording"),
    "after-move": Wording("{headline}. {ended} ended because {person} moved a recording"),
    "its-alarm": Wording("Its Alarm"),
    "its-check": Wording("Its Check"),
    "somebody": Wording("somebody"),
}
