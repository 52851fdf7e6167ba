// The audit log, which says who changed what.

import { getAuditLog } from "../api.js";
import { h } from "../dom.js";
import { dotted, when } from "../format.js";
import { t } from "../language.js";
import { action } from "../parts/controls.js";
import { DETAIL_LABELS, detailWords } from "../parts/details.js";
import { STATE_WORDS } from "../parts/status.js";
import { ROLES } from "../roles.js";

const AT_ONCE = 50;
/** @type {Record<AuditEntry["act"], string>} */
const ACT_WORDS = {
  "machine-added": t("Added the machine"),
  "machine-changed": t("Changed the machine's details"),
  "machine-deleted": t("Deleted the machine"),
  "machine-restored": t("Brought the machine back"),
  "machine-purged": t("Removed the machine for good"),
  "type-changed": t("Changed a type"),
  "recording-added": t("Made a recording"),
  "recording-changed": t("Changed a recording"),
  "recording-moved": t("Moved a recording"),
  "recording-deleted": t("Deleted a recording"),
  "recording-restored": t("Brought a recording back"),
  "recording-purged": t("Removed a recording for good"),
  "fault-renamed": t("Renamed a fault"),
  "baseline-started": t("Started a new baseline"),
  "baseline-undone": t("Undid a new baseline"),
  "baseline-confirmed": t("Confirmed a sensor's baseline"),
  "model-imported": t("Imported a model"),
  "model-restored": t("Restored a model"),
  "model-retrained": t("Asked for a new model"),
  "action-changed": t("Changed an action"),
  "action-closed": t("Closed an action"),
  "phone-added": t("Added a phone"),
  "phone-revoked": t("Revoked a phone"),
  "phone-let-in": t("Let a phone in again"),
  "sensor-added": t("Added a sensor"),
  "sensor-token-replaced": t("Replaced a sensor's token"),
  "sensor-removed": t("Removed a sensor"),
  "alert-dismissed": t("Dismissed an undelivered alert"),
  "backup-restored": t("Restored a backup"),
};
/** @type {Partial<Record<string, string>>} */
const FIELD_WORDS = {
  ...DETAIL_LABELS,
  label: t("Answer"),
  fault: t("Fault"),
  note: t("Note"),
  recorded_at: t("Recorded"),
  state: t("State"),
  person: t("Name"),
  role: t("Role"),
  sensor: t("Sensor"),
  version: t("Version"),
  machine: t("Machine"),
  found: t("Finding"),
  quiet_db: t("Level (dB)"),
  output: t("Output"),
  work_order: t("Work order"),
  taken: t("Taken"),
  healthy: t("Healthy"),
  stopped: t("Stopped"),
  date: t("Date"),
};
/** @type {Partial<Record<string, Partial<Record<string, string>>>>} */
const VALUE_WORDS = {
  state: STATE_WORDS,
  role: Object.fromEntries(Object.entries(ROLES).map(([role, { name }]) => [role, name])),
  label: { healthy: t("healthy") },
  found: { healthy: t("healthy") },
};
const INTERNAL = ["id", "point_id", "machine_id", "machine_ids", "time_source"];

/**
 * Shows the log of one machine or, without an id, of the whole site.
 * @type {Page}
 */
export async function auditPage({ id }) {
  const rows = h("div.rows");
  const earlier = action("button", t("Show earlier changes"), load);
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
    title: t("Audit log"),
    back: id ? `#/machines/${id}` : "#/settings",
    content: [h("p", t("Who changed or deleted what. Nobody can edit this log.")), rows, earlier],
  };
}

/** @param {AuditEntry} entry */
function entryRow({ act, at, by, role, machine_name, before, after }) {
  const person = by ?? (role === "service" ? t("The service") : t("The site's own token"));
  const names = Object.keys({ ...before, ...after }).filter((name) => !INTERNAL.includes(name));
  const changes = names.map((name) => {
    const values = [before, after].filter((side) => name in side).map((side) => shown(name, side[name]));
    const words = FIELD_WORDS[name] ?? name.replaceAll("_", " ");
    return values.some(Boolean) && `${words}: ${values.map((one) => one || t("empty")).join(" → ")}`;
  });
  return h(
    "div.row",
    h(
      "div",
      h("strong", dotted(ACT_WORDS[act], machine_name)),
      h("span", dotted(...changes)),
      h("small", dotted(person, when(at))),
    ),
  );
}

/** @type {(name: string, value: unknown) => string} */
function shown(name, value) {
  if (Array.isArray(value)) return `${value.length}`;

  return name === "recorded_at"
    ? when(`${value}`)
    : (VALUE_WORDS[name]?.[`${value}`] ?? detailWords(name, value));
}
