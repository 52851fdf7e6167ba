// The parts of the HTTP API's bodies that the phone app uses. Times are ISO 8601 text.

type SoundState = "alarm" | "check" | "retake" | "unchecked" | "ok";
type State = SoundState | "learning";
type Severity = "fault" | "watch" | "note";
type Stage = "baseline" | "steady" | "worsening" | "severe";
/** Whose nameplate, baseline and model the evidence uses. */
type Basis = "first" | "latest" | "today";
type Role = "admin" | "technician" | "viewer";

interface Site {
  url: string;
  /** By the server's clock. */
  now: string;
  is_shared: boolean;
  has_model: boolean;
  certificate_sha256: string | null;
  certificate_expires_at: string | null;
  /** Of the service itself, worst first. A site that an older app remembered has none. */
  warnings?: string[];
  n_undelivered: number;
  faults: string[];
  places: string[];
  types: string[];
  simulated_conditions: string[];
  upload_limit_bytes: number;
  undelete_days: number;
  /** The caller. Null, like every `by`, for the site's own token. */
  person: string | null;
  role: Role;
  phone_id: string | null;
}

interface Pairing {
  link: string;
  qr_code: string;
}

interface Phone {
  on_hold: boolean;
  id: string;
  person: string;
  role: Role;
  added_at: string;
  added_by: string | null;
}

interface NewPhone extends Phone, Pairing {
  token: string;
}

interface OutputStatus {
  name: string;
  title: string;
  trouble: string | null;
  n_owed: number;
  n_given_up: number;
  is_running: boolean;
}

interface OutputTest {
  delivered: boolean;
  trouble: string | null;
}

interface UndeliveredAlert {
  id: string;
  at: string;
  machine_id: string;
  machine_name: string;
  state: State;
  headline: string;
  /** Such as "webhook". */
  output: string;
  trouble: string | null;
  given_up: boolean;
}

interface Nameplate {
  rpm: number | null;
  supply_hz: number | null;
  poles: number | null;
  bearing: string | null;
  teeth?: number | null;
  blades?: number | null;
  cylinders?: number | null;
  strokes?: number | null;
  engine?: boolean | null;
}

interface MachineDetails extends Nameplate {
  name: string;
  place?: string;
  interval_days?: number;
  type?: string;
  asset_id?: string;
  criticality?: string;
}

interface MachineChanges extends MachineDetails {
  /** As the form showed them. */
  seen?: MachineDetails;
}

/** The minutes after a Check or an Alarm. */
interface MachineVisit {
  /** What a recording that is made now is another take of. */
  recording_id: string;
  wants_second_take: boolean;
  ends_at: string;
}

interface MachineSensor {
  id: string;
  name: string;
  point_id: string;
  /** Where it is silent or gets no sound, whatever the state. */
  trouble: string | null;
  /** Its own. */
  model: ModelVersion | null;
}

interface Machine extends Required<MachineDetails> {
  id: string;
  /** The same, unless it was asked for by the id of a sensor's point. */
  machine_id: string;
  simulated: boolean;
  state: State;
  headline: string;
  next_step: string;
  type_id: string | null;
  shares_nameplate: boolean;
  action_id: string | null;
  urgency: Urgency | null;
  visit: MachineVisit | null;
  deciding_recording_id: string | null;
  decided_at: string | null;
  /** That time is in doubt, and a person should give it. */
  wants_date: boolean;
  last_recorded_at: string | null;
  /** When the last usable recording from a person arrived. */
  last_visited_at: string | null;
  due: boolean;
  due_at: string | null;
  /** The `change` of its latest recordings, oldest first. */
  changes: number[];
  doubts: { recording_id: string; warning: string }[];
  n_healthy: number;
  n_healthy_needed: number;
  baseline_at: string | null;
  baseline_by: string | null;
  baseline_note: string;
  model: ModelVersion | null;
  training: boolean;
  training_error: string | null;
  sensors: MachineSensor[];
}

interface DeletedMachine {
  id: string;
  name: string;
  place: string;
  deleted_at: string;
  deleted_by: string | null;
  kept_until: string;
}

type ListField = Exclude<keyof MachineDetails, "engine">;

interface ListedMachine extends Required<MachineDetails> {
  line: number | null;
  action: "add" | "update" | "keep";
  /** The earlier values of the details that change. */
  replaces: Partial<MachineDetails>;
}

interface ImportedList {
  machines: ListedMachine[];
  unused_columns: string[];
  notes: string[];
}

interface ListLayout {
  sheet: string;
  sheets: string[];
  columns: { number: number; heading: string; example: string }[];
  fields: Partial<Record<ListField, number>>;
}

interface ListRequest {
  file: File;
  sheet: string;
  columns: Partial<Record<ListField, number | null>>;
  update: boolean;
}

interface ModelVersion {
  version: number;
  created_at: string;
  imported: boolean;
  provisional: boolean;
  /** Then it cannot be restored. */
  withdrawn: boolean;
  baseline_at: string | null;
  /** Restoring it also goes back to that baseline. */
  other_baseline: boolean;
  healthy_labels: string[];
  conditions: { label: string; n_recordings: number }[];
  trust: string;
  /** The part of `trust` that says that an OK means little. */
  wide_baseline: string | null;
  warnings: string[];
}

interface Verdict {
  status: "match" | "unsure" | "unknown" | "unusable";
  label: string | null;
  novelty: number | null;
  /** The distance from healthy, where 1 is the alarm. */
  change: number | null;
  level_db: number | null;
  duration_s: number | null;
}

/** The microphone's settings. An uploaded file has none. */
interface Capture extends MediaTrackSettings {
  microphone?: string;
  browser?: string;
}

interface Judgement {
  verdict: Verdict;
  /** What has changed most, and in which band. */
  difference: { kind: string; low_hz: number; high_hz: number } | null;
  /** The first take, where this is the verdict on both. */
  together_with: string | null;
  heard_as: SoundState;
  heard_headline: string;
  measured_fault: string | null;
  model_version: number | null;
  baseline_recording_id: string | null;
}

interface Signature {
  by: string | null;
  at: string;
}

/** With what was first said of it. `state`, `headline` and `advice` are as things now stand. */
interface Recording extends Judgement {
  id: string;
  machine_id: string;
  recorded_at: string;
  time_source: "sender" | "file" | "person" | "unknown";
  name: string;
  state: SoundState;
  headline: string;
  advice: string;
  judged_again: Judgement | null;
  /** The name that a model or a sister gives its fault. */
  named_fault: string | null;
  learnt_on: LearntOn | null;
  second_take_of: string | null;
  /** A first and a second take have one state. An extra one clears nothing. */
  take: "first" | "second" | "extra" | null;
  other_take_id: string | null;
  sensor_id: string | null;
  /** A person says that the machine stood still. */
  stopped: boolean;
  /** A sensor may have heard people in it, so viewers cannot hear it. */
  has_talk: boolean;
  /** Why it is healthy, and yet clears no alarm. */
  caveat: string | null;
  /** Why its label looks wrong. */
  doubt: string | null;
  stage: Stage | null;
  /** What is getting worse, and how fast. */
  wear: string | null;
  repeated: boolean;
  before_baseline: boolean;
  label: string | null;
  note: string;
  signatures: Partial<Record<"sound" | "label" | "note" | "recorded_at", Signature>>;
  reading_notes: string[];
  capture: Capture;
}

interface RecordingChanges {
  label?: string | null;
  /** In place of `label`, a name that is never taken as healthy. */
  fault?: string;
  confirm?: boolean;
  note?: string;
  recorded_at?: string;
  seen?: Partial<Pick<Recording, "label" | "note" | "recorded_at">>;
}

interface TrendPoint {
  id: string;
  recorded_at: string;
  time_source: Recording["time_source"];
  state: SoundState;
  stage: Stage | null;
  change: number | null;
  level_db: number | null;
  model_version: number | null;
}

interface TrendMark {
  kind: "baseline" | "fault" | "repair";
  at: string;
  by: string | null;
  text: string;
  recording_id: string | null;
  /** A baseline that is not in use, since an older model was restored. */
  set_aside: boolean;
}

interface Trend {
  points: TrendPoint[];
  marks: TrendMark[];
}

interface LiveVerdict {
  state: SoundState;
  headline: string;
  advice: string;
}

interface Finding {
  code: string;
  severity: Severity;
  title: string;
  detail: string;
}

interface Line {
  name: string;
  expected_hz: number;
  state: string;
  change_db: number | null;
}

/**
 * A spectrum is in dB, for a logarithmic axis of hertz. An envelope is a depth of modulation in percent.
 * A level runs over seconds, and is a multiple of its own median.
 */
interface Picture {
  kind: "spectrum" | "envelope" | "level" | "cycle";
  band_hz: [number, number] | null;
  hz: number[] | null;
  seconds: number[] | null;
  firings: number[] | null;
  /** Both only where it shows the verdict's difference. */
  caption: string | null;
  baseline_recording_id: string | null;
  recording: number[];
  baseline: number[] | null;
  markers: { name: string; hz: number }[];
}

interface Evidence {
  headline: string;
  /** Of the gravest finding, and "note" where there is none. */
  severity: Severity;
  findings: Finding[];
  lines: Line[];
  speed_hz: number | null;
  speed_confirmed: boolean;
  firing_hz: number | null;
  /** False where nothing was found, and that says nothing. */
  conclusive: boolean;
  verdict: { reason: string | null } | null;
  why: { question: string; drivers: { sentence: string }[] } | null;
  notes: string[];
  model_version: number | null;
  baseline_recording_id: string | null;
  /** That of the verdict's difference first, or else the more telling one. */
  pictures: Picture[];
}
