"""Version 1 stored English sentences. These frozen templates turn each one back into a code and values."""

import re
from functools import cache, lru_cache
from string import Formatter
from typing import Any

Stored = dict[str, Any]  # a message: {"code": ..., "values": {...}}

_TEMPLATES = {
    "clipped": "Badly clipped. Move the microphone back or lower the gain, then record again.",
    "unfamiliar": "Unlike anything trained; it differs from '{label}' most in {aspect}. Inspect the "
    "machine. If it is fine, or you find the fault, label this recording and train again.",
    "borderline": "Close to '{label}', but differs in {aspect} more than the training recordings can vouch "
    "for. Record again from the usual spot; if the machine is as it should be, train on this too.",
    "no-model": "There is no model to compare it with yet. If you know how the machine was running, say so.",
    "partly-different": "Mostly '{label}', but part of the recording sounds different. Listen to it, or "
    "find the part with `enginear timeline`.",
    "webhook-unreached": "it could not be reached ({cause})",
    "too-short": "Too short: it holds {sound_s:.2g} s of sound. Record {needed_s} s or more.",
    "drowned-out": "Talking drowns out the machine. Record again when it is quiet, or go closer.",
    "unlike-its-label": "{name} is unlike the other '{label}' recordings, and the model now takes that "
    "sound for '{label}'. Is it mislabelled?",
    "few-recordings": "That is promising, but rests on few recordings.",
    "nothing-held-out": "With only one recording or group of '{labels:', '}', nothing could be held out, so"
    " a cautious rule applies: only sound very like that recording will match.",
    "record-apart": "Record '{label}' and '{rival}' closer, from one spot, at one speed and load.",
    "add-doubtful": "Add any recording that comes out 'unsure' or 'unknown' once you know what it was.",
    "silent": "The recording is silent. Check the microphone and the channel, then record again.",
    "too-long": "Too long for one event: the limit is {limit_s:g} s. Trim it to the event.",
    "low-rate": "The sample rate, {rate_hz:g} Hz, is too low: the model listens up to {top_hz:g} Hz. Record"
    " at {needed_hz} Hz or more, or train on recordings made at this rate.",
    "background": "It sounds more like background noise than like the machine. Record closer to it.",
    "talking": "Close to '{label}', but somebody is talking. Record again when it is quiet.",
    "between-conditions": "Between '{label}' and '{rival}'. Record again closer to the machine, or train on"
    " more recordings of both.",
    "model-lost": "The machine's model is damaged or missing. Under Model, retrain it or restore an earlier"
    " one.",
    "only-one-channel": "There is only one channel, so it was read in place of channel {channel}.",
    "first-channel-read": "Channel 1 of {n_channels} was read. Pass --channel for another.",
    "louder-channel-read": "Channel {number} of {n_channels} was read, as those before it are silent or "
    "much quieter. Pass --channel for another.",
    "shorter-than-header": "The file was cut short: it holds {percent}% of the sound that its header "
    "states, and was read as far as it goes.",
    "header-unfinished": "The recorder did not finish the file's header. All the sound in the file was read.",
    "cut-short-at": "The file was cut short. It was read as far as it goes, {read_s:.1f} s.",
    "sound-skipped": "Skipped {lost_s:.1f} s of sound that is damaged or missing.",
    "packets-skipped": "Skipped {n:# damaged packet} of sound.",
    "footer-skipped": "From line {line_number} on, the file holds no samples, or was cut short.",
    "cut-short-by": "The file was cut short. It was read as far as it goes, {percent}%.",
    "signs-of": "Signs of {subject}",
    "unbalance": "unbalance or a bowed rotor",
    "misalignment": "misalignment",
    "supply": "phase unbalance or an uneven air gap",
    "rotor-bars": "broken rotor bars",
    "outer-race": "damage to the bearing's outer race",
    "inner-race": "damage to the bearing's inner race",
    "ball": "damage to a ball of the bearing",
    "cage": "damage to the bearing's cage",
    "bearing": "bearing damage",
    "looseness": "looseness",
    "confirmed-healthy": "Confirmed healthy",
    "confirmed-fault": "Confirmed fault: {label}",
    "sounds-healthy": "Sounds healthy",
    "sounds-like": "Sounds like {label}",
    "not-sure": "Not sure. Best guess: {label}",
    "unfamiliar-sound": "Unfamiliar sound. Nearest: {label}",
    "sound-changed": "The sound has changed",
    "record-again": "Record again",
    "not-judged": "Not judged yet",
    "learning": "Learning its healthy sound",
    "not-confirmed-mended": "Sounds healthy, but “{label}” is not confirmed as mended",
    "not-checked": "Not checked yet",
    "overdue": "Overdue: not heard for over {n_days} days",
    "webhook-refused": "it answered {status}",
    "duplicate": "{name} is a duplicate of {original}, so they count as one recording. Remove one.",
    "duplicate-with-two-labels": "{original} ('{original_label}') and {name} ('{label}') are the same sound"
    " under two labels. Remove the wrong one.",
    "sounds-like-another": "{name} is labelled '{label}' but sounds like '{guess}'. Is it mislabelled?",
    "narrowed": "The model listens only up to {top_hz:g} Hz, since {name} was recorded at {rate_hz:g} Hz.",
    "one-condition": "This model knows only '{label}': it can say that the sound has changed, not why.",
    "limits-from": "Its limits come from {n} held-out recordings.",
    "accuracy-unknown": "Its accuracy is not known.",
    "held-out-accuracy": "Held-out accuracy: {accuracy:.0%}, averaged over conditions, on {n:# recording}.",
    "confuses-conditions": "It confuses some conditions, so do not act on a best guess.",
    "trustworthy": "A match can be trusted at the speeds, loads and positions recorded.",
    "record-more": "Record {wanted}, on different days and at each speed and load in use.",
    "more-of": "{n} more of '{label}'",
    "record-faults": "When a fault is found, record it before the repair, so that the next model can name "
    "it.",
    "too-few-usable": "Too few healthy recordings can be used. Record more.",
    "left-out": "{name} was left out. {reason}",
    "left-out-damaged": "{name} was left out: its file is damaged or missing.",
    "training-stopped": "Training stopped with code {exit_code}. Check the server's memory and disk.",
    "training-too-slow": "Training took over {limit_min} minutes. Label shorter recordings.",
}
# Fields that came later.
_NOT_STORED = {"partly-different": {"times": {"code": "time-not-stored", "values": {}}}}
_NESTED = "subject", "reason"  # fields that hold a message of their own
_WHOLE_NUMBERS = "n", "n_days", "n_channels", "number", "needed_s", "needed_hz", "percent", "status"


def _stored(code: str, /, **values: object) -> Stored:
    return {"code": code, "values": values}


@lru_cache(maxsize=4096)
def message(text: str) -> Stored:
    """The sentence as a code and values if a template matches it, and otherwise as plain text."""
    if len(titles := re.split(r"\. (?=Signs of )", text)) > 1:
        return _stored("gravest-findings", titles=list(map(message, titles)))
    parts, rest = [], text
    while rest and (found := _first_message(rest)):
        first, rest = found
        parts.append(first)
    if rest or not parts:
        return _stored("text", text=text)
    return parts[0] if len(parts) == 1 else _stored("sentences", sentences=parts)


def _first_message(text: str) -> tuple[Stored, str] | None:
    """The message that the text starts with, and the rest of the text."""
    for code, template in _TEMPLATES.items():
        pattern, specs = _pattern(template)
        if match := pattern.match(text):
            values = {name: _value(name, specs[name], part) for name, part in match.groupdict().items()}
            return _stored(code, **_NOT_STORED.get(code, {}), **values), text[match.end() :]
    return None


@cache
def _pattern(template: str) -> tuple[re.Pattern[str], dict[str, str]]:
    """What matches the template's sentences, and the format of each of its fields."""
    pattern, specs = "", {}
    for literal, name, spec, _ in Formatter().parse(template):
        pattern += re.escape(literal)
        if name in specs:
            pattern += f"(?P={name})"
        elif name:
            specs[name] = spec = spec or ""
            if spec.startswith("# "):
                pattern += rf"(?P<{name}>\d+) {spec[2:]}s?"
            elif name in _WHOLE_NUMBERS:
                pattern += rf"(?P<{name}>\d+)"
            elif spec.endswith(("g", "f", "%")):
                pattern += rf"(?P<{name}>\d+(?:\.\d+)?(?:e[-+]\d+)?)%?"
            else:
                pattern += f"(?P<{name}>.+?)"
    return re.compile(pattern + ("(?: |$)" if template.endswith((".", "?")) else "$")), specs


def _value(name: str, spec: str, text: str) -> object:
    if name in _NESTED:
        return message(text)
    if name == "wanted":
        return list(map(message, re.split(r", (?=\d+ more of ')", text)))
    if name in _WHOLE_NUMBERS:
        return int(text)
    if spec.endswith(("g", "f", "%")):
        return float(text) / (100 if spec.endswith("%") else 1)
    return text.split(spec) if spec else text
