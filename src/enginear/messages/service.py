"""What the service says of machines and their recordings."""

from enginear.messages.wording import Wording

WORDINGS = {
    # Headlines
    "confirmed-healthy": Wording("Confirmed healthy"),
    "confirmed-fault": Wording("Confirmed fault: {label}"),
    "sounds-healthy": Wording("Sounds healthy"),
    "sounds-like": Wording("Sounds like {label}"),
    "not-sure": Wording("Not sure. Best guess: {label}"),
    "not-sure-healthy": Wording("Not sure that it is healthy"),
    "unfamiliar-sound": Wording("Unfamiliar sound. Nearest: {label}"),
    "sound-changed": Wording("The sound has changed"),
    "record-again": Wording("Record again"),
    "not-judged": Wording("Not judged yet"),
    "to-be-judged-again": Wording("To be judged again"),
    "ok-void": Wording("Its OK no longer counts"),
    "undated-trouble": Wording("{finding}, in a recording whose date is in doubt"),
    "heard-healthy-since": Wording("Heard healthy since {time}: confirm the repair"),
    "getting-worse": Wording("Getting worse"),
    "severe-wear": Wording("Severe wear"),
    "learning": Wording("Learning its healthy sound"),
    "not-confirmed-mended": Wording("Sounds healthy, but “{label}” is not confirmed as repaired"),
    "not-checked": Wording("Not checked yet"),
    "overdue": Wording("Overdue: not heard for over {n_days:# day}"),
    # Advice on a recording
    "labelled-healthy": Wording("A person labelled this recording as healthy."),
    "labelled-fault": Wording(
        "A person found this fault. It stays flagged until the machine is confirmed as healthy."
    ),
    "lines-disagree": Wording(
        "It sounds healthy overall, but the measured lines point to a fault.", "Inspect the machine."
    ),
    "wear-stays": Wording("{wear}", "After a repair, confirm a new recording as healthy."),
    "like-healthy": Wording("It matches this machine's healthy recordings."),
    "like-healthy-together": Wording(
        "Judged together, the two takes match this machine's healthy recordings."
    ),
    "first-take-gone": Wording("It passed together with a first take that no longer counts."),
    "like-fault": Wording("It matches the recordings of this fault.", "Inspect the machine."),
    "model-lost": Wording(
        "The machine's model is damaged or missing.", "Under Model, retrain it or restore an earlier one."
    ),
    "ok-withdrawn": Wording(
        "It passed by comparison with a recording that is no longer labelled healthy.",
        "The next model judges it again.",
    ),
    "ok-withdrawn-for-good": Wording(
        "It passed by comparison with a recording that is no longer labelled healthy.",
        "It is from an earlier baseline, so no model judges it again.",
    ),
    "name-withdrawn": Wording(
        "It is unlike the healthy sound. The fault name that it was given has been taken back."
    ),
    # Why a healthy recording clears no alarm
    "repeated-file": Wording("This file was sent before, so it says nothing new.", "Record the machine now."),
    "undated-file": Wording(
        "It is not known when this was recorded, so it clears no alarm.",
        "Give its date, or record again.",
    ),
    "brief-recording": Wording(
        "This recording is under {needed_s} s, so it clears no alarm.", "Record 10 s."
    ),
    "extra-take": Wording(
        "One good take so soon after a Check or an Alarm may be luck, so it clears nothing.",
        "Inspect the machine and say what you found, or record it again after {visit_min:# minute}.",
    ),
    # Captions of the picture of a difference
    "shows-new-tone": Wording("A new tone at {hz:,.0f} Hz"),
    "shows-lost-tone": Wording("The tone at {hz:,.0f} Hz is weaker or gone"),
    "shows-louder-band": Wording("More sound {band}"),
    "shows-quieter-band": Wording("Less sound {band}"),
    "shows-band": Wording("A change {band}"),
    "shows-knocking": Wording("More knocking {band}"),
    "shows-smoother": Wording("A smoother sound {band}"),
    "shows-rhythm": Wording("A changed rhythm {band}"),
    "shown-band": Wording("from {low_hz:,.0f} to {high_hz:,.0f} Hz"),
    "per-second": Wording("{hz:.0f} a second"),
    # Notes on evidence
    "baseline-gone": Wording("The healthy recording that it was compared with is no longer there."),
    "judged-by-version": Wording("The verdict is that of the machine's model version {version}."),
    # A machine's next step
    "next-confirm-repair": Wording(
        "After the repair, confirm a new recording as healthy, or start a new baseline."
    ),
    "next-inspect": Wording("Inspect the machine. Then open the recording and say what you found."),
    "next-give-date": Wording(
        "It may be newer than the last healthy one.",
        "Open it and say when it was recorded, or record the machine now.",
    ),
    "next-confirm-heard": Wording("If the fault is repaired, open the recording and say that it is healthy."),
    "next-confirm-removed": Wording(
        "The sensor that heard this was removed.",
        "Inspect the machine, then confirm a new recording as healthy.",
    ),
    "next-await-sensor": Wording("The service has just started. A sensor finds it again within a minute."),
    "next-await-backlog": Wording("The sensor is sending what it heard while it was out of reach."),
    "next-second-take": Wording("Record one more take now, a hand's width from the first."),
    "next-record-again": Wording(
        "Record again from the usual spot. If you know how the machine is, say so on the recording."
    ),
    "next-record-healthy": Wording(
        "Make {n:# recording} while it runs well, each a hand's width from the last."
    ),
    "next-wait": Wording("Wait a moment: it is learning."),
    "next-record-another": Wording("Make another recording while it runs well."),
    "next-record-now": Wording("Record it now, from the usual spot."),
    "next-more-days": Wording(
        "Record it on {n:# more day}, at each speed and load in use, and confirm those recordings as healthy."
    ),
    "next-each-round": Wording(
        "Record it on each round, from the usual spot. Record any fault before it is repaired."
    ),
    # Live mode
    "unusual-sound": Wording("Unusual sound"),
    "no-verdict-now": Wording("No verdict now"),
    "live-model-gone": Wording(
        "Somebody has corrected what the model learnt, so its OK does not count.",
        "Verdicts go on as soon as there is a new model.",
    ),
    "cannot-judge": Wording("Cannot judge this sound"),
    "alarm-if-it-lasts": Wording("It becomes an alarm if it lasts."),
    "inspect-and-record": Wording("Inspect the machine, and make a recording to keep."),
    "still-learning": Wording(
        "This machine is still learning, so there is nothing to compare with.", "Record it first."
    ),
    "live-full": Wording("{n} phones are listening live already.", "Try again in a moment."),
    "live-ended": Wording("This live session has ended.", "Start it again."),
    "live-out-of-order": Wording(
        "Live sound must come in order.", "Wait for each answer before sending more."
    ),
    "bad-live-samples": Wording("Live sound must be finite mono samples, as little-endian 32-bit floats."),
    # Names
    "recording-of": Wording("Recording of {time}"),
    "undated-recording": Wording("Recording of an unknown date"),
    "deleted-recording": Wording("A recording that was deleted"),
    "simulated-machine": Wording("{name} (simulated)"),
    "impacts-marker": Wording("impacts"),
    "time-not-stored": Wording("a time that was not stored"),
    "the-upload": Wording("The upload"),
    "servers-model": Wording("the server's model"),
    # Machines and recordings
    "no-such-machine": Wording(
        "There is no such machine.", "It may have been deleted: choose one from the list."
    ),
    "no-such-recording": Wording("There is no such recording.", "It may have been deleted."),
    "name-in-use": Wording("This place already has a machine named “{name}”.", "Choose another name."),
    "asset-id-in-use": Wording(
        "The asset number {asset_id} belongs to “{name}”.", "Give each machine its own."
    ),
    "no-such-type": Wording("There is no such type of machine."),
    "type-name-in-use": Wording("There is already a type named “{name}”.", "Choose another name."),
    "id-in-use": Wording("The id {id} belongs to another recording.", "Give each recording its own."),
    "cannot-be-labelled": Wording(
        "This recording cannot be judged, so the model cannot learn from it.", "Record again."
    ),
    "nothing-labelled": Wording("No recording of this machine has a label yet.", "Confirm one first."),
    "sound-missing": Wording(
        "{name} is damaged or missing on the server.",
        "Send the same file again, restore a backup, or delete it.",
    ),
    "name-taken-since": Wording("Another machine is now named “{name}”.", "Rename that one first."),
    "changed-meanwhile": Wording(
        "Somebody else changed this meanwhile, so your change was not saved.",
        "Look at theirs, then try again.",
    ),
    "would-lose-model": Wording(
        "The machine would have fewer than {n_needed} healthy recordings, and would lose its model.",
        "It then raises no alarm until you record more.",
    ),
    "first-baseline": Wording("This is the machine's first baseline, so there is none to go back to."),
    "baseline-changed": Wording(
        "Somebody else has undone or started a baseline meanwhile, so nothing was changed.",
        "Look at the one in use now.",
    ),
    "no-such-fault": Wording("No fault is named “{label}”.", "It may have been renamed."),
    "means-healthy": Wording(
        "“{label}” means healthy.", "Say that the machine is healthy, or give the fault another name."
    ),
    "ambiguous-label": Wording(
        "Does “{label}” mean healthy?", "Say that the machine is healthy, or confirm that this is a fault."
    ),
    "no-such-alert": Wording("There is no such alert, or it is still being tried."),
    "not-simulated": Wording(
        "Simulated sound belongs to the demo motor alone.", "Record this machine instead."
    ),
    # A list of machines
    "the-list": Wording("The list"),
    "list-without-header": Wording(
        "The list has no column headed “name”.",
        "Say which column is which, or put a row of headings on top, from: {columns}.",
    ),
    "no-such-sheet": Wording("The list has no sheet “{name}” with a table."),
    "no-such-heading": Wording(
        "The list has no single column “{wanted}”.", "Give its number, counted from 1."
    ),
    "columns-not-json": Wording('columns must be JSON such as {{"name": "Description", "place": 3}}.'),
    "list-empty": Wording("The list has headings, but no machines."),
    "list-too-long": Wording("The list has over {limit} machines.", "Import it in parts."),
    "two-columns": Wording(
        "The columns {headings: and } could each be “{column}”.", "Say which it is, or remove one."
    ),
    "bad-list": Wording("Nothing was imported. Correct {n:# row}. {problems: }"),
    "on-line": Wording("Line {line}: {cause}"),
    "listed-twice": Wording("“{name}” is on line {line} too.", "List each machine once."),
    "which-machine": Wording(
        "Several machines or rows are named “{name}”, and it is not clear which belong together.",
        "Give each its place or its asset number, in the list and in the app.",
    ),
    "digits-lost": Wording(
        "The asset number is “{cell}”: the spreadsheet has rounded it.", "Format that column as text."
    ),
    "values-left-out": Wording(
        "“{heading}” is left out in {n:# row}, such as “{example}” (line {lines}). {cause}"
    ),
    "other-unit": Wording("Its unit measures something else."),
    "no-unit": Wording("It has no unit.", "Put the unit in its heading, or say which column is which."),
    "not-a-criticality": Wording("A criticality is low, normal or high."),
    "not-yes-or-no": Wording("Write yes or no."),
    "sheets-left-out": Wording("Only the sheet “{read}” is read, and not: {others}."),
    "updates-held-back": Wording(
        "The list has other details for {n:# machine} here already.",
        "They are only changed with update=true.",
        "To use them, tick “Also change machines that are already here”.",
    ),
    "formula-error": Wording("{column} holds the spreadsheet's error {cell}."),
    "cell-not-a-number": Wording("{column} is “{cell}”, which is not a number."),
    "number-in-doubt": Wording(
        "{column} is “{cell}”, which may be {low:g} or {high:g}.", "Write one of those."
    ),
    # Models
    "version-withdrawn": Wording(
        "Version {version} learnt a recording that is no longer labelled healthy, so it may pass a fault.",
        "Choose another.",
    ),
    "no-such-version": Wording("There is no model version {version}.", "Only the last {n_kept} are kept."),
    "version-damaged": Wording("The file of version {version} is damaged or missing.", "Choose another."),
    "version-missing": Wording(
        "The file of version {version} is damaged or missing on the server.", "Restore a backup."
    ),
    "which-is-healthy": Wording("Which condition of {name} means healthy?", "Name one of: {labels}."),
    "no-model-to-offer": Wording("The server was started without a model.", "Send a model file."),
    # Retraining
    "too-few-healthy": Wording(
        "Training needs {n_needed} recordings confirmed as healthy, and this machine has {n}.", "Record more."
    ),
    "too-few-usable": Wording("Too few healthy recordings can be used.", "Record more."),
    "left-out": Wording("{name} was left out. {reason}"),
    "left-out-damaged": Wording("{name} was left out: its file is damaged or missing."),
    "left-out-talk": Wording("{name} was left out: it holds talk, and no machine."),
    "training-overtaken": Wording("The labels or the model changed while a new model was trained."),
    "training-not-started": Wording("Training could not start: {cause}.", "Check the server's memory."),
    "training-stopped": Wording(
        "Training stopped with code {exit_code}.", "Check the server's memory and disk."
    ),
    "training-too-slow": Wording("Training took over {limit_min:# minute}.", "Label shorter recordings."),
    "model-unwritten": Wording(
        "The new model could not be written.", "Free some space on the server's disk."
    ),
    # Who may call, and how much
    "foreign-origin": Wording("Another site's page may not use this service.", "Open the app itself."),
    "origin-needed": Wording("A change made with the cookie must come from the app's own page."),
    "wrong-token": Wording("That is not this server's token.", "Scan its pairing code again."),
    "token-needed": Wording(
        "This needs the token.", "Scan the pairing code, or send `Authorization: Bearer TOKEN`."
    ),
    "viewers-only-look": Wording(
        "A viewer cannot change anything.", "Ask an admin to pair you as a technician."
    ),
    "talk-not-for-viewers": Wording(
        "People may be talking in this sensor's recording, so a viewer cannot hear it.", "Ask a technician."
    ),
    "admins-only": Wording("Only an admin can do this."),
    "site-token-only": Wording(
        "This phone is not shown the site's own token.", "Add a phone under its person's name."
    ),
    "no-such-phone": Wording("There is no such phone.", "It may have been revoked."),
    "no-own-certificate": Wording("This server has no certificate of its own making."),
    "busy": Wording("The server is busy.", "Try again in a moment."),
    "over-size-limit": Wording(
        "This is over the limit of {limit_mb} MB.", "Send a shorter recording: 10 s is enough."
    ),
    "upload-stalled": Wording("The upload stalled.", "Send it again."),
    "disk-full": Wording(
        "The server's disk is full or cannot be written, so this was not saved.", "Free some space on it."
    ),
    # Malformed requests
    "no-such-route": Wording("Nothing answers to {method} here.", "{listing} lists the routes."),
    "body-malformed": Wording("The request's body is not the JSON or multipart form that it claims to be."),
    "body-not-json": Wording("The body must be a JSON object, sent with `Content-Type: application/json`."),
    "bad-fields": Wording("{faults: }"),
    "bad-field": Wording("{field}: {cause}."),
    "is-missing": Wording("it is missing"),
    "is-unknown": Wording("there is no such field"),
    "is-too-long": Wording("it must have at most {most:# character}"),
    "must-be-whole": Wording("it must be a whole number"),
    "must-be-number": Wording("it must be a number"),
    "must-be-text": Wording("it must be text"),
    "must-be-true-or-false": Wording("it must be true or false"),
    "must-be-time": Wording("it must be a time with its zone, such as 2026-03-02T09:14:00+01:00"),
    "must-be-month": Wording("it must be a year and a month, such as 2026-03"),
    "must-be-zone": Wording("it must be a time zone, such as Europe/Berlin"),
    "must-be-at-least": Wording("it must be {least:g} or more"),
    "must-be-over": Wording("it must be over {least:g}"),
    "must-be-at-most": Wording("it must be {most:g} or less"),
    "must-be-id": Wording("it must be 8 to 64 letters, digits, “-” or “_”"),
    "must-be-one-of": Wording("it must be {choices: or }"),
    "has-wrong-form": Wording("it has the wrong form"),
    "label-and-fault": Wording("There is both a label and a fault.", "Send one."),
    "blank-text": Wording("it is blank"),
    "control-character": Wording("it holds a control character; type it again"),
    "no-such-field": Wording("{field}: there is no such field.", "Use {known}."),
    "file-not-a-file": Wording(
        "file: send it as a file in a multipart form, as curl does with `-F file=@today.wav`."
    ),
    "several-files": Wording("file: there are several.", "Send each in a request of its own."),
    "bad-capture": Wording("capture: it must be a flat JSON object."),
    "in-the-future": Wording("That time is in the future.", "Give the time of the recording."),
    "before-1970": Wording("recorded_at: it is before 1970.", "Check the recorder's clock."),
}
