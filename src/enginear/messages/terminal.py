"""Messages that only the command line or a program can cause. They are not translated.

An error with one of these messages has its kind as its public code, such as `bad-dataset`.
"""

from enginear.messages.wording import Wording

WORDINGS = {
    # Recipes and other settings in TOML files
    "bad-settings": Wording("{name}: {problem}"),
    "path-unread": Wording("{name} could not be read: {cause}.", "Check the path and its permissions."),
    "settings-too-large": Wording("It is over 1 MB, which is too large for a file of settings."),
    "nested-too-deeply": Wording("It is nested too deeply."),
    "not-toml": Wording(
        "{cause}.", "Correct that line. Text needs straight quotes, or 'single quotes' if it has a backslash."
    ),
    "no-such-setting": Wording("`{key}` is not a setting of {name}.", "Use {keys}."),
    "setting-missing": Wording("`{key}` is missing."),
    "wrong-type": Wording("{name} must be {wanted}."),
    "not-a-choice": Wording("{name} must be '{choices:' or '}'."),
    "number-too-large": Wording("{name} is too large."),
    "no-such-recipe": Wording("There is no recipe {name}.", "Use {names} or a TOML file."),
    # A sensor's settings
    "several-sources": Wording("Give one of device, stream and stdin for each machine."),
    "pcm-needs-rate": Wording("Raw PCM stores no sample rate.", "Give it, such as --rate 16000."),
    "sensor-rate-out-of-range": Wording("Give a rate from {low_hz} to {high_hz:,} Hz."),
    "bad-stream-address": Wording("A stream's address starts with rtsp://, rtsps://, http:// or https://."),
    "rtsps-unchecked": Wording(
        "This version of PyAV cannot check the certificate of an rtsps stream.", "Install av 16 or later."
    ),
    "stream-has-rate": Wording("A stream has a sample rate of its own.", "Leave the rate out."),
    "device-by-number": Wording(
        "A microphone's number can change at a reboot.",
        "Give part of its name, or its port: see `enginear listen --list-devices`.",
    ),
    "bad-machine-id": Wording("Give the machine's id, not its name.", "The app's Sensors page shows it."),
    "bad-sensor-channel": Wording("Channels count from 1 to {limit}, and standard input has only one."),
    "no-sources": Wording("There is nothing to listen to.", "Add a [[source]] with a machine."),
    "machine-repeated": Wording(
        "Machine {machine_id} is listed {n} times.", "Give each machine one channel."
    ),
    "stdin-shared": Wording("Standard input can feed only one machine."),
    "bad-fingerprint": Wording(
        "The fingerprint has 64 hexadecimal digits.", "Copy it from the app's Sensors page."
    ),
    "bad-server-address": Wording("Give the server's address alone, such as https://192.168.1.20:8000."),
    "server-not-encrypted": Wording(
        "Over http:// anyone on the network could read the token.", "Write https://."
    ),
    "source-not-a-list": Wording("Write each source as [[source]], with two brackets."),
    "token-in-file": Wording("The token does not go in this file.", "Set ENGINEAR_TOKEN."),
    "twin-microphones": Wording(
        "There are several like it, and their numbers can swap at a reboot.",
        "Give its port, {port}, as the device.",
    ),
    "stream-without-sound": Wording("It has no sound track.", "Turn the camera's microphone on."),
    # Folders and manifests
    "bad-dataset": Wording("{name} has {n} problems:\n  {problems:\n  }"),
    "no-such-dataset": Wording("{name} does not exist.", "Give a folder of recordings, or a manifest CSV."),
    "blank-label": Wording("{name} has a folder whose name is blank.", "Name it after its condition."),
    "empty-dataset": Wording(
        "{name} has no recordings.",
        "Give a folder that holds a folder of recordings for each condition, such as healthy, or a "
        "manifest with a row for each recording.",
    ),
    "two-labels": Wording("{name} is labelled both {first} and {second}.", "Keep one."),
    "loose-recordings": Wording(
        "{name} has {n:# recording} in no condition's folder ({names}).",
        "Move each into its condition's folder, or out of this one.",
    ),
    "no-label-folders": Wording(
        "{name} has {n:# recording} in no condition's folder ({names}).",
        "If the machine was healthy in all of them, move them into {healthy} and retry. Otherwise make a "
        "folder for each condition, or give a manifest CSV with path and label columns.",
    ),
    "empty-folder": Wording("{name} holds no recordings.", "Add some, or remove the folder."),
    "folder-unlisted": Wording("{name} cannot be listed.", "Check its permissions."),
    "folder-is-a-split": Wording(
        "{name} is a split of a data set, not a condition.",
        "Give the part to train on, with a folder for each condition in it, or a manifest CSV with path "
        "and label columns.",
    ),
    "nested-conditions": Wording(
        "{name} looks like a condition inside another folder's condition.",
        "Make one folder for each condition, or give a manifest with path and label columns.",
    ),
    "names-contradict-label": Wording(
        "{first} and {second} have one label, but their file names differ on it.",
        "Make one folder for each condition, or give a manifest with path and label columns.",
    ),
    "conditions-unclear": Wording(
        "{name} has folders within folders, and their names do not show which are the conditions: {outer}, "
        "or {inner}.",
        "Name the healthy one with --healthy, or give a manifest with path and label columns.",
    ),
    "bad-row": Wording("{name}, line {line}: {problem}"),
    "no-label-header": Wording(
        "{name} has no header with `path` and `label` columns.",
        "Add one, or give a folder that holds a folder of recordings for each condition.",
    ),
    "not-a-manifest": Wording(
        "{name} is neither a folder nor a manifest.",
        "Put recordings in a folder for each condition, such as recordings/healthy, and give the folder "
        "above those.",
    ),
    "manifest-too-large": Wording("{name} is over the {limit_mb} MB of a manifest.", "List fewer files."),
    "several-manifests": Wording(
        "{name} has a manifest on several sheets ({sheets}).", "Keep one, or hide the others."
    ),
    "span-not-in-seconds": Wording(
        "{name} has a column {column}.", "Give spans in seconds, as start_s and end_s."
    ),
    "comma-in-doubt": Wording("`{cell}` may have a decimal comma or one of thousands.", "Use only a point."),
    "column-repeated": Wording("{name} has {n} columns that may be `{column}`.", "Keep one."),
    "cell-empty": Wording("the {column} is empty.", "Fill it in, or remove the row."),
    "formula-failed": Wording("the {column} is {cell}, from a formula that failed.", "Fill it in."),
    "span-reversed": Wording("end_s ({end_s:g}) is not after start_s ({start_s:g}).", "Correct them."),
    "bad-rate-cell": Wording("the rate `{cell}` is not a sample rate.", "Give it in Hz, such as 44100."),
    "empty-folder-in-row": Wording("{folder} holds no recordings.", "Add some, or remove the row."),
    "bad-seconds-cell": Wording(
        "{column} is `{cell}`.", "Give the seconds from the start of the file, such as 90.5."
    ),
    "listed-file-missing": Wording("{path} does not exist.", "Paths count from the manifest's folder."),
    "no-time-header": Wording(
        "{name} has no header with `path` and `time` columns.", "Add one, or give several recordings."
    ),
    "bad-time-cell": Wording(
        "`{cell}` is not a date and time.", "Write it like 2024-05-06 14:30, or 2024-05-06T14:30+02:00."
    ),
    "empty-series": Wording("{name} holds no recordings.", "Give those of one machine, or a manifest."),
    # Evaluation
    "not-dcase": Wording(
        "{name} is no DCASE task 2 folder.", "Give one such as fan, with train and test in it."
    ),
    "dcase-years-mixed": Wording(
        "{name} mixes the layouts of different years, whose figures differ.", "Give one year."
    ),
    "dcase-without-tests": Wording("{name} has no test clips.", "Unpack them into {test}."),
    "dcase-anomaly-in-training": Wording(
        "{name} is an anomaly, and training takes normal clips.", "Move it to test."
    ),
    "dcase-without-training": Wording(
        "{name} has no training clips of {section}.", "Unpack them into {train}."
    ),
    "dcase-partly-labelled": Wording(
        "{name} has test clips of {section} with and without a label.", "Keep one kind."
    ),
    "dcase-clip-repeated": Wording(
        "{name} has a test clip of {section} in two folders.", "Keep one of them."
    ),
    "dcase-misnamed": Wording(
        "Some recordings are not named as in DCASE: {names}.", "Rename or remove them."
    ),
    "too-few-to-test": Wording(
        "There are too few recordings or groups of {labels}, so the accuracy there is not known."
    ),
    "not-tested": Wording("There is no test recording of {labels}, so the accuracy there is not known."),
    "tests-all-trained": Wording(
        "Every test recording is in the training data too, is a copy of one that is, or shares its group.",
        "Give --test other recordings, or leave it out to cross-validate.",
    ),
    "too-few-for-shots": Wording(
        "The data is too small for --shots {shots}: with {n:# recording} of a condition at most, and each "
        "group kept on one side, none is left to test.",
        "Use fewer shots, or record more.",
    ),
    "too-few-to-evaluate": Wording(
        "The data is too small to evaluate: no condition has two separate recordings or groups, one to "
        "train on and one to test.",
        "Copies count as one, and two parts of one recording would overrate any method. Record each "
        "condition again, or give other recordings with --test.",
    ),
    "copies-kept-together": Wording(
        "Copies of one sound were kept on one side, and count as one in the intervals: {pairs}."
    ),
    "tests-left-out": Wording(
        "Left out of the test: {n:# recording} that the training data holds too, holds a copy of, or "
        "shares a group with."
    ),
    "file-on-both-sides": Wording(
        "Parts of the same file are on both sides ({n:# file}), since they were given different groups.",
        "That makes every method look better.",
    ),
    "fewer-than-shots": Wording("There are fewer than {shots} recordings of {labels} to train on."),
    "small-test": Wording(
        "The test is small: the number of independent recordings or groups is {n}.",
        "Read the intervals, and do not rank methods whose intervals mostly overlap.",
    ),
    "no-groups": Wording(
        "No groups were given, so recordings of one machine or one visit may be on both sides.",
        "To measure a new machine, day or speed, name it in a manifest's 'group' column.",
    ),
    "few-units-in-split": Wording(
        "Some splits trained on only {n:# good unit}.",
        "A model of all {n_all} may pass more than these figures show, good and faulty. Record more units.",
    ),
    "loudness-suffices": Wording(
        "Loudness alone gets {accuracy:.0%}, where chance is {chance:.0%}.",
        "A method that uses the level, as the paper's features do, may be hearing only the gain or the "
        "distance.",
    ),
    "below-one": Wording("{option} is {value}.", "Use 1 or more."),
    "recipe-names-repeated": Wording(
        "Give one recipe or more, each with a name of its own.", "A recipe in a file has the file's name."
    ),
    "evaluation-narrowed": Wording("Only sound up to {top_hz:g} Hz was used: a sample rate is low."),
    "detector-untested": Wording(
        "No healthy-only detector was tested: there are too few recordings of '{label}'."
    ),
    "bad-test-recordings": Wording(
        "{n:# test recording} cannot be read.", "Fix or remove:\n  {problems:\n  }"
    ),
    # Results files and workers
    "results-exist": Wording("{name} already exists.", "Add --resume to continue it, or give another name."),
    "results-of-other-folder": Wording(
        "{name} has a row for another {file}, in a different folder.",
        "Resume from the folder where the run began, or give --output another name.",
    ),
    "results-of-other-model": Wording(
        "The model has changed since {name} was started, and verdicts must not be mixed.",
        "Resume with the earlier model, or give --output another name.",
    ),
    "results-of-other-options": Wording(
        "{name} was started {how}.", "Resume it the same way, or give --output another name."
    ),
    "not-results": Wording(
        "{name} cannot be resumed: line {line} is not as `enginear diagnose --output` writes it for this "
        "model.",
        "Give --output another name.",
    ),
    "results-busy": Wording("Another run is writing {name}.", "Wait for it to end, or stop it."),
    "workers-unfit": Wording(
        "The workers of {address} cannot run enginear ({cause}).",
        "Install the same enginear, Dask and Python on each as here.",
    ),
    "scheduler-lost": Wording("The scheduler at {address} was lost.", "Start it again."),
    "no-scheduler": Wording(
        "No Dask scheduler answers at {address}.", "Check the address, or start one with `dask scheduler`."
    ),
    "no-workers": Wording(
        "The scheduler at {address} has had no workers for {wait_s:g} s.",
        "Start some with `dask worker {address}`.",
    ),
    "worker-killed": Wording("A worker was killed, perhaps for lack of memory.", "Give fewer --jobs."),
    # scikit-learn
    "unusable-sound": Wording("{name}: {reason}"),
    "x-empty": Wording("X is empty.", "Give at least one recording."),
    "x-not-recordings": Wording(
        "X is not a list of recordings.", "Give paths or arrays; for one, write [recording]."
    ),
    "y-has-one-class": Wording(
        "y has one class, so a classifier would give that answer for any sound.",
        "To find anomalies from normal recordings alone, use enginear.SoundDetector.",
    ),
    "y-spelt-twice": Wording("y spells a condition in two ways, among {labels}.", "Use one of them."),
    "lengths-differ": Wording("X has {n} recordings, and {name} has {n_values}.", "Give one for each."),
}
