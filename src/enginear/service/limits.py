"""The service's limits. docs/reference/service.md states these figures."""

UPLOAD_BYTES = 100_000_000
SENSOR_UPLOAD_BYTES = 20_000_000
BODY_BYTES = 1_000_000  # for any request that is not an upload
SPARE_BYTES = 50_000_000  # kept free on the disk, so that labels and deletions still work when it fills
SOUND_S = 120
SOUND_SAMPLES = 100_000_000  # of all channels together
BRIEF_S = 3  # a shorter recording may have fallen between two knocks
VISIT_S = 900  # for this long after a Check or an Alarm, a recording belongs to the same visit
SILENT_CLIENT_S = 30

UPLOADS_AT_ONCE = 32
RENDERINGS_AT_ONCE = 6  # evidence, reports and playback
SENSOR_UPLOADS_AT_ONCE = 4  # counted separately, so that many reconnecting sensors do not block phones
LIVE_SESSIONS = 4
LIVE_IDLE_S = 15  # after this, a silent session gives way to a new one
LIVE_RESUME_S = 600

NAME_CHARS, LABEL_CHARS, NOTE_CHARS = 80, 60, 2000
IMPORTED_MACHINES = 2000  # in one list
MODEL_VERSIONS = 10  # kept for each machine, besides any that judged a recording
TEACHERS, TEACHERS_OF_A_FAULT = 12, 3  # the most sisters that a machine consults: in all, and per fault
SISTERS_ON_DAY_ONE = 5  # sisters without a taught fault, for a machine that has no model yet
TRAINING_S = 1800
UNDELETE_DAYS = 30
SENSOR_MACHINES = 256  # of one sensor
SENSOR_DISK_GB = 5.0  # for the recordings that may be thinned
BACKUP_DAYS = 30  # the number of days with a backup that are kept
