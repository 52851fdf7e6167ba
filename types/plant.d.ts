// The API's bodies for actions, types, the month's summary and the audit log.

type Urgency = "now" | "today" | "this-week" | "next-round";

/** What a person found. With neither `label` nor `fault`, it teaches nothing. */
type Answer = Pick<RecordingChanges, "label" | "fault" | "confirm">;

interface NamedMachine {
  machine_id: string;
  machine_name: string;
  place: string;
  asset_id: string;
}

interface OpenAction extends NamedMachine {
  id: string;
  urgency: Urgency;
  simulated: boolean;
  state: State;
  headline: string;
  since: string;
  change: number | null;
  first_check: string;
  recording_id: string | null;
  taken_by: string | null;
  taken_at: string | null;
  work_order: string;
}

interface MonthSummary {
  month: string;
  simulated: boolean;
  n_machines: number;
  n_covered: number;
  uncovered: NamedMachine[];
  faults: (NamedMachine & { name: string; at: string })[];
  alarms: (NamedMachine & {
    at: string;
    outcome: "fault" | "false" | "unanswered";
    work_order: string;
    note: string;
  })[];
  n_true: number;
  n_false: number;
  n_unanswered: number;
  false_share: number | null;
}

interface MachineType extends Nameplate {
  id: string;
  name: string;
}

interface LearntOn {
  machine_id: string;
  machine_name: string;
  recording_id: string | null;
}

interface RankedMachine {
  machine: Machine;
  change: number | null;
  oddness: number | null;
}

interface TypeOverview extends MachineType {
  faults: (LearntOn & { name: string })[];
  /** The odd one out first. */
  machines: RankedMachine[];
}

interface AuditEntry {
  position: number;
  at: string;
  by: string | null;
  role: string;
  act: string;
  machine_name: string | null;
  before: Record<string, unknown>;
  after: Record<string, unknown>;
}

interface DeletedRecording {
  id: string;
  machine_name: string;
  recorded_at: string;
  state: SoundState;
  deleted_at: string;
  deleted_by: string | null;
  kept_until: string;
}
