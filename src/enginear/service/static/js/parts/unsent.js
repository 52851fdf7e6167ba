// A recording that waits on the phone, and what a person can do with it.

import { h } from "../dom.js";
import { t } from "../language.js";
import { Problem } from "../problem.js";
import { moveRemarks } from "../queue/remarks.js";
import { discard, sendAgain } from "../queue/sending.js";
import { mayBeEvicted, soundOf } from "../queue/storage.js";
import { submit } from "../queue/submit.js";
import { redraw } from "../router.js";
import { save } from "../saving.js";
import { action, field, form, machineChoice } from "./controls.js";
import { more } from "./layout.js";
import { soundPicker } from "./picking.js";
import { notice } from "./status.js";

const EVICTION = t(
  "This browser may delete waiting recordings if space is short, or after a week unused. " +
    "Send them today, or save a copy.",
);

export const evictionWarning = async () => (await mayBeEvicted()) && notice("check", EVICTION);

/**
 * @param {UnsentRecording} unsent
 * @param {Machine[]} machines
 */
export function unsentControls(unsent, machines) {
  async function saveCopy() {
    const sound = await soundOf(unsent);
    if (!sound) throw new Problem(t("This recording is no longer on this phone: it was sent or discarded."));
    await save(sound);
  }
  const sendNow = action("button", t("Send now"), () => sendAgain(unsent).then(redraw));
  const question = t("Discard this recording? It is not kept anywhere.");
  const isOrphan = unsent.refusal === "no-such-machine";
  return [
    isOrphan && moveForm(unsent, machines),
    unsent.refusal && !isOrphan && replacement(unsent),
    h("div.pair", sendNow, action("button", t("Save a copy"), saveCopy)),
    unsent.refusal && !isOrphan && more(`move-${unsent.id}`, t("Wrong machine?"), moveForm(unsent, machines)),
    action("button.danger", t("Discard"), () => discardAndLeave(unsent), { question }),
  ];
}

/** @param {UnsentRecording} unsent */
export async function discardAndLeave(unsent) {
  await discard(unsent);
  if (location.hash === "#/waiting") await redraw();
  else location.replace(unsent.refusal === "no-such-machine" ? "#/" : `#/machines/${unsent.machineId}`);
}

/**
 * A picked file is still among the person's own, so another can take its place. A recording is the only copy.
 * @param {UnsentRecording} unsent
 */
function replacement(unsent) {
  const { machineId, machineName, label, capture } = unsent;
  if (Object.keys(capture).length) return null;
  return soundPicker(t("Choose another file"), async (file, details) => {
    const page = await submit({ id: machineId, name: machineName }, file, { ...details, label });
    moveRemarks(unsent.id, page.slice(page.lastIndexOf("/") + 1));
    await discard(unsent);
    location.replace(page);
  });
}

/**
 * @param {UnsentRecording} unsent
 * @param {Machine[]} machines
 */
function moveForm(unsent, machines) {
  const others = machines.filter(({ id, simulated }) => id !== unsent.machineId && !simulated);
  return form(
    field(t("Move it to"), machineChoice(others)),
    "button.strong",
    t("Move and send"),
    ({ machine }) => {
      const chosen = others.find(({ id }) => id === machine);
      return sendAgain(unsent, chosen).then(redraw);
    },
  );
}
