"""What to check first on a machine in trouble, from the most specific finding that is known."""

from enginear.messages import Message
from enginear.service.fleet.states.of_machines import MachineState
from enginear.service.store.recordings import StoredRecording

_BY_FINDING = {
    **dict.fromkeys(("outer-race", "inner-race", "ball", "cage", "bearing"), Message("first-bearing")),
    "unbalance": Message("first-unbalance"),
    "misalignment": Message("first-misalignment"),
    "supply": Message("first-supply"),
    "rotor-bars": Message("first-rotor-bars"),
    "looseness": Message("first-looseness"),
    "gear": Message("first-gear"),
    "blades": Message("first-blades"),
    "misfire": Message("first-misfire"),
    "knock": Message("check-knock"),
    "valve-train": Message("check-valves"),
    "belt": Message("check-belt"),
}
_BY_DIFFERENCE = {
    "knocking": Message("first-for-knocking"),
    "new-tone": Message("first-for-tone"),
    "rhythm": Message("first-for-rhythm"),
}


def for_finding(code: str) -> Message:
    """The remedy for a finding of the measured lines."""
    return _BY_FINDING.get(code, Message("first-inspect"))


def first_check(
    current: MachineState, recording: StoredRecording | None, fault: str | None
) -> Message | None:
    """None if the machine's next step is better advice, as for a Check that needs a second take."""
    if recording and recording.label:
        return Message("first-repair", label=recording.label)
    if current.wants_date:
        return None
    if fault:
        return Message("first-named-fault", label=fault)
    if recording and (damage := recording.latest.damage):
        return Message("first-measured", title=damage.title, remedy=for_finding(damage.code))
    if current.state != "alarm":
        return None
    difference = recording.latest.verdict.difference if recording else None
    return _BY_DIFFERENCE.get(difference.kind if difference else "", Message("first-for-change"))
