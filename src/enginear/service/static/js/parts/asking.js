// Changes that the server will not make until the person has been asked.
import { t } from "../language.js";
import { codeOf, messageOf } from "../problem.js";
import { confirmed } from "./dialog.js";

/**
 * Gives false if the person would rather keep the machine's model.
 * @param {(keepModel: boolean) => Promise<unknown>} change
 */
export async function mindingModel(change) {
  try {
    await change(true);
  } catch (error) {
    if (codeOf(error) !== "would-lose-model") throw error;
    if (!(await confirmed(messageOf(error), t("Do it anyway")))) return false;
    await change(false);
  }
  return true;
}
