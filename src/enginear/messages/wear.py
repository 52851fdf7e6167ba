"""Whether a machine is getting worse."""

from enginear.messages.wording import Wording

WORDINGS = {
    "sign-level": Wording("level"),
    "sign-bearing": Wording("bearing lines"),
    "sign-impacts": Wording("impacts"),
    "sign-unbalance": Wording("1x (unbalance)"),
    "sign-misalignment": Wording("2x (misalignment)"),
    "sign-supply": Wording("electrical hum"),
    "sign-rotor-bars": Wording("rotor-bar sidebands"),
    "sign-gear": Wording("gear sidebands"),
    "sign-blades": Wording("blade sidebands"),
    "sign-misfire": Wording("uneven firing"),
    "sign-knock": Wording("knock"),
    "sign-valve-train": Wording("valve tick"),
    "sign-change": Wording("distance from healthy"),
    "sign-new": Wording("{name} (not in the baseline)"),
    "sign-up": Wording("{name} up {db:.0f} dB"),
    "sign-up-in": Wording("{name} up {db:.0f} dB in {span}"),
    "sign-fell-back": Wording("{name} up earlier, and lower now"),
    "span-days": Wording("{n:# day}"),
    "span-hours": Wording("{n:# hour}"),
    "span-minutes": Wording("{n:# minute}"),
    "wear-steady": Wording("Steady: no sign of wear has risen since the baseline."),
    "wear-unconfirmed": Wording("Steady until now, but the last recording differs."),
    "only-baseline": Wording(
        "Nothing is judged yet: the baseline needs {wanted} usable recordings, and there are {n}.",
        "Add more recordings.",
    ),
    "baseline-damaged": Wording(
        "The baseline itself has signs of bearing damage, so steady does not mean healthy.",
        "Inspect the bearing.",
    ),
    "lately-raised": Wording(
        "The last recording is over the limit for {names}. One recording is not a trend.",
        "Record again soon.",
    ),
    "level-stepped": Wording(
        "The level is up {db:.0f} dB with no other sign, as after a change of gain, place or load.",
        "If none of those changed, inspect the machine.",
    ),
    "sign-heard-when": Wording("In the last recording, the sign of {name} is highest {span}."),
    "change-unfollowed": Wording(
        "The baseline could not be learnt, so a change that makes no line or impact is missed. {reason}"
    ),
    "no-times": Wording(
        "No recording has a time, so they are used in the order of their names, or of the manifest.",
        "Put the date in each name, such as pump-2024-05-06.m4a.",
    ),
    "no-time": Wording(
        "{name} has no time in its name or its tags, but the other recordings have one.",
        "Put the date in its name, such as 2024-05-06, or give a manifest with `path` and `time` columns.",
    ),
    "trend-needs-speed": Wording(
        "The shaft's lines are not followed.",
        "Give the nameplate speed (--rpm) to follow them too.",
        "Give the nameplate speed to follow them too.",
    ),
    "wear-worsening": Wording("Getting worse: {drivers:; }.", "Record more often, and plan an inspection."),
    "wear-severe": Wording("Severe wear: {drivers:; }.", "Inspect the machine now."),
}
