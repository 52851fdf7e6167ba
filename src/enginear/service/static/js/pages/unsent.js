import { recalledMachines } from "../api.js";
import { h } from "../dom.js";
import { connection } from "../http.js";
import { t } from "../language.js";
import { action } from "../parts/controls.js";
import { nextMachineLink } from "../parts/onward.js";
import { healthyCount, needsHealthyRecordings } from "../parts/progress.js";
import { remarksForm } from "../parts/remarks.js";
import { banner } from "../parts/status.js";
import { discardAndLeave, evictionWarning, unsentControls } from "../parts/unsent.js";
import { nHealthyWaiting } from "../queue/healthy.js";

const LATER = t("It is sent and judged when the server is within reach and this app is open.");

/**
 * A recording's page until the server has it.
 * @param {UnsentRecording} unsent
 * @returns {Promise<View>}
 */
export async function unsentView(unsent) {
  const { machineId, machineName, problem, refusal } = unsent;
  const page = { title: machineName, back: `#/machines/${machineId}`, follows: true };
  const controls = h("section.card", unsentControls(unsent, recalledMachines() ?? []));
  if (refusal)
    return {
      ...page,
      content: [banner("retake", t("Not accepted"), h("p", problem)), controls, remarksForm(unsent)],
    };

  const next = nextMachineLink(machineId) ?? h("a.button.primary", { href: "#/" }, t("Next machine"));
  if (connection.isUp && !problem) {
    const sending = banner("unchecked", t("Sending…"), h("progress", { "aria-label": t("Sending") }));
    return {
      ...page,
      content: [sending, next, action("button", t("Cancel"), () => discardAndLeave(unsent))],
    };
  }
  const saved = banner(
    "unchecked",
    t("Saved on this phone"),
    h("p", LATER),
    connection.isUp && h("p", problem),
  );
  const onward = await teaching(machineId, next);
  return { ...page, content: [saved, onward, remarksForm(unsent), await evictionWarning(), controls] };
}

/**
 * @param {string} machineId
 * @param {HTMLElement} next The way to the next machine.
 */
async function teaching(machineId, next) {
  const machine = recalledMachines()?.find(({ id }) => id === machineId);
  if (!machine || !needsHealthyRecordings(machine)) return next;
  const nWaiting = await nHealthyWaiting(machineId);
  const isShort = machine.n_healthy + nWaiting < machine.n_healthy_needed;
  const again = isShort && h("a.button", { href: `#/machines/${machineId}/record` }, t("Record the next"));
  return [healthyCount(machine, nWaiting), again, next];
}
