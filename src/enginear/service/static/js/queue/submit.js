// What happens to a sound once it is recorded or picked.

import { recalledSite } from "../api.js";
import { newId } from "../ids.js";
import { t } from "../language.js";
import { messageOf, Problem } from "../problem.js";
import { noteRecorded } from "../round.js";
import { sendAll, upload } from "./sending.js";
import { keep } from "./storage.js";

const NO_ROOM = t("This phone has no room to keep the recording, and it could not be sent.");

/**
 * Gives the address of its page, as soon as it is safe.
 * @param {Pick<Machine, "id" | "name">} machine
 * @param {File} file
 * @param {RecordingDetails} details
 */
export async function submit(machine, file, { recordedAt, label = null, capture = {}, secondTakeOf = null }) {
  const limit = recalledSite()?.upload_limit_bytes ?? Infinity;
  if (file.size > limit) {
    throw new Problem(
      t("{name} is over the limit of {limit_mb} MB. Trim it: 10 s is enough.", {
        name: file.name,
        limit_mb: limit / 1e6,
      }),
    );
  }
  const unsent = {
    id: newId(),
    machineId: machine.id,
    machineName: machine.name,
    name: file.name,
    recordedAt,
    label,
    capture,
    secondTakeOf,
  };
  try {
    await keep(unsent, file);
  } catch {
    await upload(unsent, file).then(noteRecorded, (error) => {
      throw new Problem(`${NO_ROOM} ${messageOf(error)}`);
    });
  }
  sendAll();
  return `#/recordings/${unsent.id}`;
}
