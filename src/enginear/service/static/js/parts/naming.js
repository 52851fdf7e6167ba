// What is said about a machine wherever it is named.

import { ago, day, dotted } from "../format.js";
import { t } from "../language.js";

/**
 * A demo motor is marked as simulated whatever it is called.
 * @param {Pick<Machine, "place" | "asset_id" | "simulated">} machine
 */
export const about = ({ place, asset_id, simulated }) => dotted(place, asset_id, simulated && t("Simulated"));

/**
 * The title bar of a page about one machine.
 * @param {Machine} machine
 */
export const titled = (machine) => ({
  title: machine.name,
  subtitle: about(machine),
  back: `#/machines/${machine.machine_id}`,
});

/**
 * A state is as old as the recording that decides it, whatever came later.
 * @param {Machine} machine
 */
export const stateTime = ({ decided_at, last_recorded_at }) => decided_at ?? last_recorded_at;

/** @param {Machine} machine */
export function stateAge(machine) {
  if (machine.wants_date) return t("date in doubt");
  const time = stateTime(machine);
  return time ? ago(time) : t("never recorded");
}

/** @param {string | null} startedAt */
export const baselineName = (startedAt) =>
  startedAt ? t("Baseline of {day}", { day: day(startedAt) }) : t("First baseline");

/** @param {Machine} machine */
export function basisWords({ baseline_at, model, sensors }) {
  const models = [
    model && t("Model version {version}", { version: model.version }),
    ...sensors.map(
      (sensor) =>
        sensor.model &&
        t("{name}: model version {version}", { name: sensor.name, version: sensor.model.version }),
    ),
  ];
  return dotted(baselineName(baseline_at), dotted(...models) || t("No model yet"));
}

/** @param {string} label A fault's name is a person's own words, and stays as typed. */
export const labelWords = (label) => (label === "healthy" ? t("healthy") : label);
