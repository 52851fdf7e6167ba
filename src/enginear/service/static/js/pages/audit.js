import { getAuditLog } from "../api.js";
import { h } from "../dom.js";
import { dotted, when } from "../format.js";
import { action } from "../parts/controls.js";

const AT_ONCE = 50;
/** @type {Record<string, string>} */
const ACT_WORDS = {
  "machine-added": "Added the machine",
  "machine-changed": "Changed the machine's details",
  "machine-deleted": "Deleted the machine",
  "machine-restored": "Brought the machine back",
  "machine-purged": "Removed the machine for good",
  "type-changed": "Changed a type",
  "recording-added": "Made a recording",
  "recording-changed": "Changed a recording",
  "recording-moved": "Moved a recording",
  "recording-deleted": "Deleted a recording",
  "recording-restored": "Brought a recording back",
  "recording-purged": "Removed a recording for good",
  "fault-renamed": "Renamed a fault",
  "baseline-started": "Started a new baseline",
  "baseline-undone": "Undid a new baseline",
  "baseline-confirmed": "Confirmed a sensor's baseline",
  "model-imported": "Imported a model",
  "model-restored": "Restored a model",
  "model-retrained": "Asked for a new model",
  "action-changed": "Changed an action",
  "action-closed": "Closed an action",
  "phone-added": "Added a phone",
  "phone-revoked": "Revoked a phone",
  "phone-let-in": "Let a phone in again",
  "sensor-added": "Added a sensor",
  "sensor-token-replaced": "Replaced a sensor's token",
  "sensor-removed": "Removed a sensor",
  "alert-dismissed": "Dismissed an undelivered alert",
};
const INTERNAL = ["id", "point_id", "machine_id", "machine_ids", "time_source"];

/**
 * Of one machine, or without an id of the whole site.
 * @type {Page}
 */
export async function auditPage({ id }) {
  const rows = h("div.rows");
  const earlier = action("button", "Show earlier changes", load);
  /** @type {number | undefined} */
  let oldest;
  async function load() {
    const entries = await getAuditLog(id, AT_ONCE, oldest);
    rows.append(...entries.map(entryRow));
    oldest = entries.at(-1)?.position ?? oldest;
    earlier.hidden = entries.length < AT_ONCE;
  }
  await load();
  return {
    title: "Audit log",
    back: id ? `#/machines/${id}` : "#/settings",
    content: [h("p", "Who changed or deleted what. Nobody can edit this log."), rows, earlier],
  };
}

/** @param {AuditEntry} entry */
function entryRow({ act, at, by, role, machine_name, before, after }) {
  const person = by ?? (role === "service" ? "The service" : "The site's own token");
  const names = Object.keys({ ...before, ...after }).filter((name) => !INTERNAL.includes(name));
  const changes = names.map((name) => {
    const values = [before, after].filter((side) => name in side).map((side) => shown(name, side[name]));
    return (
      values.some(Boolean) &&
      `${name.replaceAll("_", " ")}: ${values.map((one) => one || "empty").join(" → ")}`
    );
  });
  return h(
    "div.row",
    h(
      "div",
      h("strong", dotted(ACT_WORDS[act] ?? act, machine_name)),
      h("span", dotted(...changes)),
      h("small", dotted(person, when(at))),
    ),
  );
}

/** @type {(name: string, value: unknown) => string} */
function shown(name, value) {
  if (Array.isArray(value)) return `${value.length}`;
  if (typeof value === "boolean") return value ? "yes" : "no";
  return name === "recorded_at" ? when(`${value}`) : `${value ?? ""}`;
}
