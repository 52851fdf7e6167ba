// Lets a person confirm the recordings that a sensor has gathered as its baseline.

import { confirmGathered, getGathered, getSensors } from "../api.js";
import { h } from "../dom.js";
import { figure, when } from "../format.js";
import { plural, t } from "../language.js";
import { field, form, optionsOf } from "../parts/controls.js";
import { more } from "../parts/layout.js";
import { player } from "../parts/player.js";
import { notice } from "../parts/status.js";
import { Problem } from "../problem.js";

const N_NEEDED = 3;
const CHOICES = { healthy: t("Healthy"), stopped: t("Stopped"), none: t("Leave out") };

/** @type {Page} */
export async function gatheredPage({ id, signal }) {
  const sensor = (await getSensors()).find(({ points }) => points.some((point) => point.id === id));
  const point = sensor?.points.find((one) => one.id === id);
  if (!sensor || !point)
    throw new Problem(t("There is no such sensor. It may have been removed."), "no-such-sensor");
  const { machine_id, machine_name, quiet_db } = point;
  const gathered = await getGathered(sensor.id, machine_id);
  const nRunning = gathered.filter(({ seems_stopped }) => !seems_stopped).length;
  const view = { title: t("Confirm the baseline"), subtitle: machine_name, back: "#/sensors" };
  if (nRunning < N_NEEDED) {
    const words = plural(
      "It has {n} recording and needs {needed}. Let the machine run.",
      "It has {n} recordings and needs {needed}. Let the machine run.",
      nRunning,
      { needed: N_NEEDED },
    );
    return { ...view, follows: true, content: h("p.card", words) };
  }

  /** @param {Record<string, string>} chosen */
  const confirm = async (chosen) => {
    /** @param {string} choice */
    const ids = (choice) => Object.keys(chosen).filter((one) => chosen[one] === choice);
    const said = {
      healthy: ids("healthy"),
      stopped: ids("stopped"),
      quiet_db: chosen.stops ? quiet_db : null,
    };
    await confirmGathered(sensor.id, machine_id, said);
    location.hash = "#/sensors";
  };
  const [first, last] = [gathered[gathered.length - 1], gathered[0]].map((one) => when(one.recorded_at));
  const stops = h("input", { type: "checkbox", name: "stops", checked: true });
  const fields = [
    h(
      "p",
      plural(
        "{n} recording of the running machine, from {first} to {last}.",
        "{n} recordings of the running machine, from {first} to {last}.",
        nRunning,
        { first, last },
      ),
    ),
    notice(
      "check",
      t("Confirm only if the machine was healthy all that time. A fault would be learnt as healthy."),
    ),
    quiet_db !== null &&
      h("label.tick", stops, h("span", t("It was much quieter at times. It stood still then."))),
    more("each", t("Hear each, or change it"), ...gathered.map((one) => recordingPart(one, signal))),
  ];
  return {
    ...view,
    content: h("section.card", form(fields, "button.primary", t("Confirm as healthy"), confirm)),
  };
}

/**
 * @param {Gathered} gathered
 * @param {AbortSignal} signal
 */
function recordingPart({ id, recorded_at, level_db, seems_stopped }, signal) {
  const options = optionsOf(Object.entries(CHOICES), seems_stopped ? "stopped" : "healthy");
  const title = `${when(recorded_at)} · ${figure(level_db, 0, " dB")}`;
  return h(
    "div.stack",
    field(title, h("select", { name: id }, options)),
    player({ id, baseline_recording_id: null, judged_again: null }, signal),
  );
}
