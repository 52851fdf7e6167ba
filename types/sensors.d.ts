// The bodies of the routes under /sensors.

interface SensorStretch {
  starts_at: string;
  heard: "stopped" | "ok" | "learning" | "deaf" | "check" | "alarm";
}

/** One machine, as one sensor alone hears it. */
interface SensorPoint {
  /** Works as a machine's id, for the sensor's own baseline. */
  id: string;
  machine_id: string;
  machine_name: string;
  state: State;
  headline: string;
  next_step: string;
  /** Where it is silent or gets no sound, whatever the state. */
  trouble: string | null;
  deciding_recording_id: string | null;
  hearing: "starting" | "learning" | "running" | "stopped" | "deaf" | null;
  heard_at: string | null;
  source: string | null;
  level_db: number | null;
  quiet_db: number | null;
  uses_own_baseline: boolean;
  knows_stop: boolean;
  training: boolean;
  training_error: string | null;
  hours: SensorStretch[];
}

interface Sensor {
  id: string;
  name: string;
  points: SensorPoint[];
}

interface NewSensor extends Sensor {
  command: string;
  config: string | null;
}

interface Gathered {
  id: string;
  recorded_at: string;
  level_db: number | null;
  seems_stopped: boolean;
}

interface Confirmation {
  healthy: string[];
  stopped: string[];
  quiet_db: number | null;
}
