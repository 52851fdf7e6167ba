// The HTTP API's bodies, by the names that the app uses. `make lint` generates them from the service's code.
// Only the bodies that repeat a command's JSON output are written by hand. Times are ISO 8601 text.

type AuditEntry = import("./api.generated.js").Logged;
type Confirmation = import("./api.generated.js").Confirmation;
type DeletedMachine = import("./api.generated.js").DeletedMachine;
type DeletedRecording = import("./api.generated.js").DeletedRecording;
type Gathered = import("./api.generated.js").Gathered;
type ImportedList = import("./api.generated.js").ImportedList;
type LearntOn = import("./api.generated.js").LearntOn;
type ListLayout = import("./api.generated.js").ListLayout;
type ListedMachine = import("./api.generated.js").ListedMachine;
type Machine = import("./api.generated.js").MachineAnswer;
type MachineChanges = import("./api.generated.js").MachineChanges;
type MachineDetails = import("./api.generated.js").MachineInput;
type MachineSensor = import("./api.generated.js").MachineSensor;
type MachineType = import("./api.generated.js").TypeDetails;
type ModelVersion = import("./api.generated.js").ModelVersion;
type MonthSummary = import("./api.generated.js").MonthSummary;
type NamedMachine = import("./api.generated.js").NamedMachine;
type NewPhone = import("./api.generated.js").NewPhone;
type NewSensor = import("./api.generated.js").NewSensor;
type OpenAction = import("./api.generated.js").OpenAction;
type OutputStatus = import("./api.generated.js").OutputStatus;
type OutputTest = import("./api.generated.js").OutputTest;
type Phone = import("./api.generated.js").Phone;
type RankedMachine = import("./api.generated.js").RankedMachine;
type RecordingChanges = import("./api.generated.js").RecordingChanges;
type Sensor = import("./api.generated.js").Sensor;
type SensorPoint = import("./api.generated.js").SensorPoint;
type SensorStretch = import("./api.generated.js").SensorStretch;
type Signature = import("./api.generated.js").SignatureAnswer;
type Site = import("./api.generated.js").About;
type Trend = import("./api.generated.js").TrendAnswer;
type TrendMark = import("./api.generated.js").TrendMark;
type TrendPoint = import("./api.generated.js").TrendPoint;
type TypeOverview = import("./api.generated.js").TypeOverview;
type UndeliveredAlert = import("./api.generated.js").Alert;
type Verdict = import("./api.generated.js").VerdictAnswer;
type Recording = Omit<import("./api.generated.js").RecordingAnswer, "capture"> & { capture: Capture };

type State = Machine["state"];

type Stage = NonNullable<Recording["stage"]>;
type Role = Site["role"];
type Urgency = OpenAction["urgency"];
type Nameplate = Omit<MachineType, "id" | "name">;
/** What a person found. With neither `label` nor `fault`, it teaches nothing. */
type Answer = Pick<RecordingChanges, "label" | "fault" | "confirm">;
type Severity = "fault" | "watch" | "note";
/** Which nameplate, baseline and model the evidence uses. */
type Basis = "first" | "latest" | "today";

/** The microphone's settings. An uploaded file has none. */
interface Capture extends MediaTrackSettings {
  microphone?: string;
  browser?: string;
}

type Detail = keyof MachineDetails;

interface ListRequest {
  file: File;
  sheet: string;
  columns: Partial<Record<Detail, number | null>>;
  update: boolean;
}

interface LiveVerdict {
  state: Recording["state"];
  headline: string;
  advice: string;
}

interface Finding {
  code: string;
  severity: Severity;
  title: string;
  detail: string;
  remedy: string;
}

interface Line {
  name: string;
  shown_name: string;
  expected_hz: number;
  state: string;
  shown_state: string;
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
  /** This and `baseline_recording_id` are set only if the picture shows the verdict's main difference. */
  caption: string | null;
  baseline_recording_id: string | null;
  recording: number[];
  baseline: number[] | null;
  markers: { name: string; hz: number }[];
}

interface Evidence {
  headline: string;
  /** The severity of the most serious finding, or "note" if there is none. */
  severity: Severity;
  findings: Finding[];
  lines: Line[];
  speed_hz: number | null;
  speed_confirmed: boolean;
  firing_hz: number | null;
  /** False if nothing was found, but the recording could not have shown a fault either. */
  conclusive: boolean;
  verdict: { reason: string | null } | null;
  why: { question: string; drivers: { sentence: string }[] } | null;
  notes: string[];
  model_version: number | null;
  baseline_recording_id: string | null;
  /** The first shows the verdict's main difference or, if there is none, the clearest evidence. */
  pictures: Picture[];
}
