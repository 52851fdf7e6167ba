// Out of reach, the server has not counted the healthy takes that wait on the phone.
import { remarkOn } from "./remarks.js";
import { waiting } from "./storage.js";

/** @param {string} machineId */
export async function nHealthyWaiting(machineId) {
  const own = (await waiting()).filter((one) => one.machineId === machineId && !one.refusal);
  return own.filter(({ id, label }) => label === "healthy" && !remarkOn(id, "fault")).length;
}
