"""Why a verdict is not a match. These codes are a verdict's `code`, which scripts rely on."""

from enginear.messages.wording import Wording

WORDINGS = {
    "learnt-on-sister": Wording("This fault was learnt on {sister}."),
    "silent": Wording(
        "The recording is silent.",
        "Check the microphone and the channel, then record again.",
        "Check that nothing covers the microphone, then record again.",
    ),
    "too-short": Wording(
        "Too short: it has only {sound_s:.2f} s of sound.",
        "Record {needed_s} s or more.",
        "Record about 10 s.",
    ),
    "too-long": Wording("Too long for one event: the limit is {limit_s:g} s.", "Trim it to the event."),
    "clipped": Wording(
        "Too loud: the sound is badly clipped.",
        "Move the microphone back or lower the gain, then record again.",
        "Hold the phone further away, then record again.",
    ),
    "low-rate": Wording(
        "The sample rate, {rate_hz:g} Hz, is too low: the model listens up to {top_hz:g} Hz.",
        "Record at {needed_hz} Hz or more, or train on recordings made at this rate.",
        "Record in this app, without a headset.",
    ),
    "drowned-out": Wording(
        "Talking is louder than the machine.", "Record again when it is quiet, or go closer."
    ),
    "unfamiliar": Wording(
        "The model does not know this sound. The main change from '{label}': {aspect!t}.",
        "Inspect the machine. If it is fine, or you find the fault, label this recording and train again.",
        "Inspect the machine, then say what you found.",
    ),
    "unfamiliar-and-quiet": Wording(
        "{reason} It is also far quieter than in training: was the machine running?"
    ),
    "background": Wording(
        "Too noisy to judge: the machine's own sound is not heard clearly. Something louder covers it, or "
        "this is another machine or a very different speed.",
        "Record closer to it, or when the noise has stopped.",
    ),
    "talking": Wording("Close to '{label}', but somebody is talking.", "Record again when it is quiet."),
    "borderline": Wording(
        "Close to '{label}', but not close enough. The main change: {aspect!t}. The cause may be a mild "
        "fault, another load, or the spot where it was recorded.",
        "If a second take from a hand's width away also differs, inspect the machine.",
    ),
    "untaught-speed": Wording(
        "It runs {speed!t} than in any recording of '{label}', so it cannot be compared closely.",
        "If the machine is fine, train on this recording too. If not, inspect it.",
        "If the machine is fine, confirm it as healthy. If not, inspect it.",
        defaults={"speed": "faster or slower"},
    ),
    "louder": Wording(
        "It sounds like '{label}', but {db:.0f} dB louder than any training recording. Either the "
        "machine has become louder, or the recorder is closer or has more gain.",
        "Record again from the usual distance, with the usual recorder. If it stays louder, inspect it.",
    ),
    "quieter": Wording(
        "It sounds like '{label}', but {db:.0f} dB quieter than any training recording.",
        "Check that the microphone is in place, clean and at its usual gain. If so, inspect the machine.",
    ),
    "narrow-band": Wording(
        "Nothing is heard above {top_hz:,.0f} Hz, as with a Bluetooth headset or a low sample rate.",
        "Record again with the recorder's own microphone.",
    ),
    "fault-at-times": Wording(
        "Mostly '{label}', but it sounds like '{fault}' at {times}.",
        "Listen to that part, and inspect the machine.",
    ),
    "partly-different": Wording(
        "Mostly '{label}', but part of the recording sounds different, at {times}.",
        "Listen to it: it may be a fault that is not steady.",
    ),
    "partly-unusable": Wording("Mostly '{label}', but a long part could not be judged, at {times}. {reason}"),
    "comes-and-goes": Wording(
        "A different sound comes and goes.", "Listen for it: it may be a fault that is not steady."
    ),
    "lasting-doubt": Wording(
        "For some time it has not sounded clearly healthy.", "Check the machine and the microphone."
    ),
    "mostly-stopped": Wording(
        "It sounds like '{label}', but the machine was stopped for most of the recording: it ran for "
        "{running_s:.0f} s of {total_s:.0f} s.",
        "Find out why it stopped, or record again while it runs.",
    ),
    "mostly-missing": Wording(
        "It sounds like '{label}', but the file was cut short, and much of it may be missing.",
        "Copy it again, or record again.",
    ),
    "passed-over": Wording("A short, different sound was ignored at {times}."),
    "times": Wording("{times_s} s"),
    "many-times": Wording("{times_s} s and {n:# more time}"),
    "between-conditions": Wording(
        "Between '{label}' and '{rival}'.",
        "Record again closer to the machine, or train on more recordings of both.",
        "Record again closer to the machine, and label more recordings of both.",
    ),
    "stopped": Wording(
        "The machine has stopped: only unfamiliar sound is left, {below_db:g} dB or more below its running "
        "level.",
        "If it is running, check the microphone.",
    ),
    "probably-stopped": Wording(
        "The machine seems to be stopped: the sound is unfamiliar and far quieter than usual. If it is "
        "running, this is a quieter recorder and possibly a fault:",
        "raise the gain.",
        "go closer.",
    ),
    "stopped-or-faulty": Wording(
        "Either the machine is stopped, or it has a fault and this recorder is far quieter than "
        "usual. No alarm is possible until it is heard running.",
        "If it is running, inspect it.",
    ),
    "no-model": Wording(
        "There is no model to compare it with yet.",
        "Label it, and train.",
        "If you know how the machine was running, say so.",
    ),
    "no-recordings": Wording("{name} holds no recordings.", "Check the path."),
    "unexpected-error": Wording(
        "{name} caused an unexpected {kind} ({detail}).",
        "Export it again as WAV, and report this as a bug in enginear.",
    ),
    "killed-workers": Wording(
        "{name} crashed each worker that read it. It may be damaged, or too large for a worker's memory.",
        "Export it again as WAV.",
    ),
    # What has changed
    "differs-new-tone": Wording("a new tone at {hz:,.0f} Hz"),
    "differs-lost-tone": Wording("the tone at {hz:,.0f} Hz is weaker or gone"),
    "differs-spectrum": Wording("its sound is louder or quieter between {low_hz:,.0f} and {high_hz:,.0f} Hz"),
    "differs-knocking": Wording("it knocks or rattles more, between {low_hz:,.0f} and {high_hz:,.0f} Hz"),
    "differs-smoother": Wording(
        "its usual clicks or beats are weaker, between {low_hz:,.0f} and {high_hz:,.0f} Hz"
    ),
    "differs-rhythm": Wording(
        "it ticks or beats more, in a regular rhythm, between {low_hz:,.0f} and {high_hz:,.0f} Hz"
    ),
    "differs-overall": Wording("its sound as a whole"),
    "faster": Wording("{share:.0%} faster"),
    "slower": Wording("{share:.0%} slower"),
    # What drove a verdict
    "nothing-scored": Wording("Nothing in this recording could be scored"),
    "why-not-rival": Wording("Why {label} rather than {rival}"),
    "where-it-differs": Wording("Where it differs most from {label}"),
    "pattern-differs": Wording(
        "The pattern of {aspect!t} between {low_hz:,.0f} and {high_hz:,.0f} Hz is unlike '{label}'."
    ),
    "stronger": Wording("Stronger {aspect!t} between {low_hz:,.0f} and {high_hz:,.0f} Hz than in '{label}'."),
    "weaker": Wording("Weaker {aspect!t} between {low_hz:,.0f} and {high_hz:,.0f} Hz than in '{label}'."),
}
