"""Why a file could not be read, and what was noticed while it was."""

from enginear.messages.wording import Wording

_AS_WAV = "Export the sound as WAV."

# Worded to follow the recording's name. A verdict's `code` is the kind, since a script needs no more.
REFUSALS = {
    "cannot-open": {
        "no-such-file": Wording("does not exist.", "Check the path."),
        "is-a-folder": Wording("is a folder.", "Give a recording in it."),
        "is-a-pipe": Wording("is a pipe or a device.", "Save the sound to a file first."),
        "read-failed": Wording("could not be read: {cause}.", "Check its permissions."),
    },
    "no-sound": {
        "empty-file": Wording("is empty (0 bytes).", "Copy it again, or record it again."),
        "nothing-decoded": Wording(
            "holds no sound that can be decoded: it is empty or damaged.", "Record it again."
        ),
        "no-sound-track": Wording("has no sound track.", "Record it again with the microphone on."),
        "empty-array": Wording("holds no samples.", "Record it again."),
        "only-a-header": Wording("holds no samples, only a header.", "Record it again."),
        "stored-as-pauses": Wording(
            "holds little of the sound: its speech codec, AMR, took it for pauses and left it out.",
            "Record in another format, such as m4a or WAV.",
        ),
        "is-in-decibels": Wording(
            "holds levels in decibels (`{sign}`), not a waveform.", "Export the samples on a linear scale."
        ),
        "is-a-spectrum": Wording(
            "holds a spectrum or levels (`{sign}`), not a waveform.", "Export the time signal."
        ),
        "no-signal-column": Wording(
            "holds no column or variable of samples.",
            "Export the microphone's signal as a plain array of numbers.",
        ),
    },
    "unsupported-format": {
        "is-a-sidecar": Wording(
            "is a macOS sidecar file, not a recording.", "Use the file without `._` in its name."
        ),
        "is-an-archive": Wording(
            "is an archive, a document or an incomplete workbook, which cannot be read.",
            "If it holds recordings, unpack it. Otherwise copy it again.",
        ),
        "is-a-model": Wording(
            "is a model, not a recording.",
            "Give the model once, and then the recordings.",
            "Choose a voice memo or a video.",
        ),
        "is-another-export": Wording(
            "is an MDF or Arrow file, which cannot be read.",
            "Export the microphone's signal as WAV, CSV, .npy or .mat.",
        ),
        "is-json": Wording("is a JSON file, which cannot be read.", "Export the signal as WAV or CSV."),
        "is-an-lfs-pointer": Wording(
            "is a Git LFS pointer: the recording itself was not downloaded.",
            "Run `git lfs pull` in its repository.",
            "Choose the recording itself.",
        ),
        "foreign-format": Wording("is not a kind of recording that can be read.", "Export it as WAV."),
        "is-in-long-form": Wording(
            "has the rows of several channels ({keys}) in one column, so its times repeat.",
            "Export one column for each channel or axis.",
        ),
        "is-interleaved": Wording(
            "seems to hold {n} interleaved channels in one column.",
            "Export one column for each channel, with a time column.",
        ),
        "several-to-a-line": Wording(
            "seems to hold one signal with {n} values to a line, not {n} channels.",
            "Export one sample per line or, if they are channels, give each column a name.",
        ),
        "header-not-understood": Wording(
            "has `{line}` in its header, which may change what the values mean.",
            "Export one column for each channel, with a time column. Or remove the line if it is wrong.",
        ),
        "is-a-picture": Wording(
            "is a picture, not a recording.", "Give a sound or video file.", "Choose a voice memo or a video."
        ),
        "unknown-codec": Wording("holds sound in a codec that cannot be decoded.", "Export it as WAV."),
        "unknown-format": Wording(
            "is damaged, or not a kind of recording that can be read.", "Export it as WAV."
        ),
        "is-other-text": Wording(
            "is text with no column of samples in it, not a recording.", "Give the recording itself."
        ),
        "external-samples": Wording(
            "keeps its samples in other files, which are not opened.", "Save them in the file itself."
        ),
        "reader-missing": Wording("is a {kind} file.", "{remedy}", _AS_WAV),
    },
    "damaged-file": {
        "mp4-index-lost": Wording(
            "is an MP4 or m4a file whose index is missing or damaged, as when recording or copying is "
            "interrupted.",
            "Copy it again, or record it again.",
        ),
        "many-damaged-packets": Wording(
            "is badly damaged: {share:.0%} of its sound cannot be decoded.",
            "Copy it from the recorder again.",
        ),
        "decoder-failed": Wording("is damaged ({cause}).", "Copy it from the recorder again."),
        "export-unread": Wording(
            "is a {kind} file that is damaged or cut short, or uses a feature that cannot be read.",
            "Copy it again, or export the signal as WAV or CSV.",
        ),
        "channels-cut-off": Wording("was cut short, and whole channels are missing.", "Copy it again."),
    },
    "bad-samples": {
        "ragged-rows": Wording("has rows of different lengths.", "Give one row of numbers per channel."),
        "array-not-real": Wording("holds {kind} values, not real numbers.", "Give floats or integers."),
        "masked-samples": Wording("has masked samples.", "Fill them, or cut that part out."),
        "too-many-axes": Wording("has the shape {shape}.", "Give (frames,) or (frames, channels)."),
        "not-finite": Wording(
            "has samples that are missing, NaN or infinite, the first at {at_s:.3f} s.",
            "Export it again, or cut that part out.",
        ),
        "samples-too-large": Wording(
            "has samples as large as {peak:.2g}, past {limit:g}.", "Export it in other units."
        ),
        "samples-too-small": Wording(
            "has no sample above {peak:.2g}, which is under {limit:g}.", "Export it in other units."
        ),
        "not-a-number": Wording("has a value that is no number on line {line_number}.", "Export it again."),
        "irregular-row": Wording(
            "has `{row}` on line {line_number}, which is not a row of samples like the others.",
            "Correct the line, or export the file again.",
        ),
        "numbers-not-plain": Wording(
            "has numbers such as `{example}`, which are not plain.",
            "Export it without thousands separators, and without units in the cells.",
        ),
        "npy-not-real": Wording(
            "holds {kind} values, not real numbers.", "Save an array of floats or integers."
        ),
    },
    "needs-rate": {
        "array-without-rate": Wording("has no sample rate of its own.", "Pass rate=, in Hz.", _AS_WAV),
        "no-rate": Wording(
            "stores no sample rate, nor times with a clear unit.",
            "Pass --rate with the rate in Hz that it was recorded at.",
            _AS_WAV,
        ),
        "rate-in-doubt": Wording(
            "{doubt}.", "Export it again or, if the samples are evenly spaced, pass --rate.", _AS_WAV
        ),
    },
    "needs-channel": {
        "channel-below-one": Wording(
            "has no channel {channel}: channels count from 1.",
            "Pass --channel 1 for the first.",
            "Give 1 for the first.",
        ),
        "channel-beyond-last": Wording(
            "has {n_channels:# channel}, so no channel {number}.",
            "Pass --channel 1 to {n_channels}.",
            _AS_WAV,
        ),
        "unlike-channels": Wording(
            "has {n} unlike channels: {channels}.",
            "Pass --channel with the microphone's number or name.",
            _AS_WAV,
        ),
        "unlike-channels-no-rate": Wording(
            "has {n} unlike channels: {channels}.",
            "Pass --channel with the microphone's number or name, and --rate, as it stores no sample rate.",
            _AS_WAV,
        ),
        "no-such-column": Wording(
            "has no channel {channel}, only {channels}.", "Pass one of them as --channel.", _AS_WAV
        ),
        "no-column-named": Wording(
            "has no single channel named {channel}, but {channels}.",
            "Pass --channel with one's number.",
            _AS_WAV,
        ),
    },
    "bad-span": {
        "impossible-span": Wording(
            "has no span {span}.", "Give seconds from its start, with start_s before end_s."
        ),
        "ends-before-span": Wording("ends before the span {span} starts.", "Correct start_s."),
        "ends-within-span": Wording("ends at {end_s:.2f} s, within the span {span}.", "Correct end_s."),
    },
    "over-limit": {
        "rate-out-of-range": Wording(
            "has a sample rate of {rate_hz:,.10g} Hz, outside the {low_hz} to {high_hz:,} Hz that can be "
            "read.",
            "Check the rate, or export it again.",
        ),
        "too-many-channels": Wording(
            "has {n_channels:,} channels, and the limit is {limit}.", "Export the microphone's alone."
        ),
        "too-many-columns": Wording(
            "has {n_columns:,} columns and over {limit} rows, so either way it has over {limit} channels.",
            "Export the microphone's alone.",
        ),
        "stray-cell": Wording(
            "has a sheet that is mostly empty, but reaches to row {n_rows:,} and column {n_columns:,}.",
            "Delete the cells that lie far from the table, or save the sheet as CSV.",
        ),
        "text-too-large": Wording(
            "is over the limit of {limit_mb} MB for a text export.",
            "Export a shorter stretch or fewer channels, or save it as WAV, which has no limit.",
        ),
        "line-too-long": Wording("has a line of over {limit:,} characters.", "Export one sample to a line."),
        "too-many-values": Wording(
            "holds or claims more than {limit:,} values, the limit for an export.",
            "Export a shorter stretch or fewer channels, or save it as WAV, which has no limit.",
        ),
    },
}
KIND_OF_REFUSAL = {code: kind for kind, refusals in REFUSALS.items() for code in refusals}

WORDINGS = {
    **dict.fromkeys(REFUSALS, Wording("{name} {refusal}")),
    **{code: wording for refusals in REFUSALS.values() for code, wording in refusals.items()},
    "over-length-limit": Wording("{name} is longer than {limit_s:g} s.", "Trim it: 10 s is enough."),
    "over-sample-limit": Wording(
        "{name} holds more than {limit:,} samples.", "Trim it, or export one channel."
    ),
    # Manifests and lists of machines
    "not-a-table": Wording(
        "{name} is neither a CSV file nor a workbook that can be read. It may be damaged or locked.",
        "Save the sheet as CSV or .xlsx.",
    ),
    "encoding-in-doubt": Wording(
        "{name} is not saved as UTF-8, and its encoding is not clear: “{first}” may be “{second}”.",
        "Save the sheet as CSV UTF-8 or .xlsx.",
    ),
    "too-many-cells": Wording(
        "It has more cells than there are headings.", "Put quotes around any with a “{separator}” in it."
    ),
    "open-quote": Wording("A quote is not closed."),
    "row-left-out": Wording("Line {line} (“{text}”) is left out, as it seems to hold {kind}."),
    "row-of-units": Wording("units"),
    "row-of-sums": Wording("a sum"),
    "row-of-remarks": Wording("a remark"),
    # Dates
    "date-in-doubt": Wording(
        "{written} may be {days: or }, and no other date shows where the year, the day or the month is.",
        "Write dates with the year first and in full, like 2024-05-06.",
    ),
    "dates-unlike": Wording(
        "{first} and {second} have the year, the day or the month in different places.",
        "Write dates with the year first and in full, like 2024-05-06.",
    ),
    "two-dates": Wording(
        "The name {name} has more than one date: {first} and {second}.",
        "Remove one, or give a manifest with `path` and `time` columns.",
    ),
    "order-unknown": Wording(
        "Nothing shows whether {first} or {second} was recorded first.",
        "Put the date in each name, such as pump-2024-05-06.m4a, or number them 1, 2, 3. Or give a manifest "
        "with `path` and `time` columns.",
    ),
    # Doubts of an export's rate
    "rates-disagree": Wording("gives different sample rates, {low_hz:g} and {high_hz:g} Hz"),
    "rate-not-of-sound": Wording("gives a sample rate of {rate_hz:g} Hz, which is not that of sound"),
    "first-column": Wording("the first column"),
    "uneven-steps": Wording(
        "has uneven time steps, so samples may be missing: {column} goes from {before} to {after} at "
        "sample {number}"
    ),
    # What a recorder did to the sound
    "gaps": Wording(
        "The sound has gaps: the recorder dropped short pieces of it, which would pass for knocks.",
        "Check the microphone's cable, close other programs, then record again.",
        "Close other apps, use no wireless microphone, then record again.",
    ),
    "suppressed": Wording(
        "The recorder seems to use noise suppression, which takes out the machine's steady sound.",
        "Turn off noise suppression and automatic gain, or use another recorder. Then record again.",
        "Turn off the phone's noise suppression or voice isolation, or use another phone.",
    ),
    "fading": Wording(
        "The sound fades in or out, and too little of it is steady.",
        "Turn off the recorder's fade, or record about 10 s.",
        "Record about 10 s.",
    ),
    # Notes
    "gaps-left-out": Wording(
        "Left out {left_out_s:.1f} s in which the recorder dropped pieces of the sound."
    ),
    "suppressed-left-out": Wording(
        "Left out {left_out_s:.1f} s that the recorder's noise suppression changed."
    ),
    "dead-channel-passed-over": Wording(
        "Channel {number} was read, as channel {dead} holds only hum, hiss or a pop.",
        "Pass --channel for another.",
        "",
    ),
    "only-one-channel": Wording("There is only one channel, so it was read in place of channel {channel}."),
    "channels-unnamed": Wording(
        "The channels have no names,",
        "so --channel {channel} was not used.",
        "so the name {channel} was not used.",
    ),
    "first-channel-read": Wording("Channel 1 of {n_channels} was read.", "Pass --channel for another.", ""),
    "louder-channel-read": Wording(
        "Channel {number} of {n_channels} was read, as those before it are silent or much quieter.",
        "Pass --channel for another.",
        "",
    ),
    "shorter-than-header": Wording(
        "The file was cut short: it holds {percent}% of the sound that its header states, and was read as "
        "far as it goes."
    ),
    "header-unfinished": Wording(
        "The recorder did not finish the file's header.", "All the sound in the file was read."
    ),
    "may-be-24-bits": Wording(
        "The file states 32 bits, but no sample needs more than 24. If `arecord -f S24_LE` wrote it, its "
        "level is 48 dB too low.",
        "Record with `-f S24_3LE` or `-f S32_LE`.",
        "",
    ),
    "row-skipped": Wording("Line {line_number} was left out, as a cell of `{row}` is not a plain number."),
    "cut-short-at": Wording("The file was cut short.", "It was read as far as it goes, {read_s:.1f} s."),
    "sound-skipped": Wording("Skipped {lost_s:.1f} s of sound that is damaged or missing."),
    "packets-skipped": Wording("Skipped {n:# damaged packet} of sound."),
    "pauses-skipped": Wording(
        "Its speech codec, AMR, took {n:# packet} of the sound for pauses and left them out.",
        "Record in another format, such as m4a or WAV.",
    ),
    "half-a-sample": Wording("{name} ended half-way through a sample, so its last byte was left out."),
    "fell-behind": Wording(
        "Fell {lag_s:.0f} s behind the sound, and a live source may have dropped some.",
        "Close other programs, or read the output faster.",
    ),
    "microphone-overflowed": Wording(
        "{name} overflowed, and a moment of sound was lost.", "Close other programs."
    ),
    "microphone-skipped": Wording(
        "Fell behind, and skipped {skipped_s:.1f} s of sound, which shows as silence.",
        "Close other programs, or read the output faster.",
    ),
    "footer-skipped": Wording("From line {line_number} on, the file holds no samples, or was cut short."),
    "cut-short-by": Wording("The file was cut short.", "It was read as far as it goes, {percent}%."),
    "rate-as-asked": Wording("The file {doubt}.", "It was read at {rate_hz:g} Hz, as asked."),
    "rate-overruled": Wording(
        "The file gives its own rate, {rate_hz:g} Hz,",
        "so --rate {given_hz:g} was not used.",
        "so {given_hz:g} Hz was not used.",
    ),
    "rate-shared": Wording(
        "The file gives one rate, {rate_hz:g} Hz, for signals of different lengths.",
        "Check that it is this signal's rate.",
    ),
    "settings-skipped": Wording(
        "Skipped the first {n:# row} of numbers. Values such as {example} are far larger than the samples, "
        "so they were taken for settings."
    ),
    "segments-joined": Wording("The file's {n} segments were joined, and there may be gaps between them."),
    "cut-short": Wording("The file was cut short.", "It was read as far as it goes."),
    "pulses-passed-over": Wording(
        "Channel {number} was read, as channel {pulses} holds tachometer pulses or is clipped.",
        "Pass --channel for another.",
        "",
    ),
    "channel-named": Wording("Channel {number} is {name}."),
}
