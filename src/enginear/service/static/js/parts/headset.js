// Lets a person go on with a narrow microphone that is no headset.
import { t } from "../language.js";
import { messageOf } from "../problem.js";
import { NarrowSound } from "../sound/bandwidth.js";
import { ask } from "./dialog.js";

/**
 * Throws again any error that leaves the person no choice.
 * @param {unknown} error
 */
export async function askAboutHeadset(error) {
  if (!(error instanceof NarrowSound && error.accept)) throw error;
  if (await ask(messageOf(error), { accept: t("There is no headset: allow it") }, t("Close"))) error.accept();
}
