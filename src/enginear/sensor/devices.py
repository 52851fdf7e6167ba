"""Choose a microphone so that it is the same one after a reboot, when ALSA numbers its cards anew."""

from enginear.audio.microphone import CARD_NUMBER, Device, find_microphone, list_microphones
from enginear.errors import UnreadableSound


def lasting_microphone(asked: str) -> Device:
    """Find a microphone by USB port or part of its name.

    A card number matters only between identical names.
    """
    name = CARD_NUMBER.sub("", asked).strip()
    if not name or name == asked.strip():
        return find_microphone(asked.strip() or None)
    twins = [device for device in list_microphones() if name.casefold() in device.name.casefold()]
    if len(twins) < 2:
        return find_microphone(name)
    if (chosen := find_microphone(asked)).port:
        raise UnreadableSound(
            f"There are several like it, and their numbers can swap at a reboot. "
            f"Give its port, {chosen.port}, as the device."
        )
    return chosen
