// The form that adds, edits or deletes a machine.

import { addMachine, changeMachine, deleteMachine, getMachine, knownSite } from "../api.js";
import { h } from "../dom.js";
import { plural, t } from "../language.js";
import { action, datalist, field, form, optionsOf } from "../parts/controls.js";
import {
  CRITICALITIES,
  DETAIL_LABELS,
  DETAILS,
  detailField,
  detailWords,
  nameplateFields,
  nameplateOf,
  typedNumber,
} from "../parts/details.js";
import { ask } from "../parts/dialog.js";
import { facts } from "../parts/layout.js";
import { about } from "../parts/status.js";
import { codeOf } from "../problem.js";
import { isAdmin } from "../roles.js";

const USUAL_INTERVAL_DAYS = 30;

/**
 * Edits a machine's details or, without an id, adds a machine.
 * @type {Page}
 */
export async function editPage({ id }) {
  const [machine, site] = await Promise.all([id ? getMachine(id) : undefined, knownSite()]);

  /** @param {Record<string, string>} typed */
  async function save(typed) {
    const details = detailsOf(typed);
    const saved = await (machine ? change(id, details, detailsIn(machine)) : addMachine(details));
    if (saved) location.replace(`#/machines/${saved.id}`);
  }
  return {
    title: id ? t("Machine details") : t("Add a machine"),
    subtitle: machine && about(machine),
    back: id ? `#/machines/${id}` : "#/",
    content: [
      h("section.card", form(fields(site, machine), "button.primary", t("Save"), save)),
      machine && isAdmin() && deleteButton(machine, site),
    ],
  };
}

/** @param {Machine} machine */
const detailsIn = (machine) =>
  /** @type {MachineDetails} */ (
    /** @type {unknown} */ (Object.fromEntries(DETAILS.map((key) => [key, machine[key]])))
  );

/**
 * The server saves only what differs from `seen`. If a colleague changed the same detail, the person chooses.
 * @param {string} id
 * @param {MachineDetails} mine
 * @param {MachineDetails} seen
 * @returns {Promise<Machine | null>}
 */
async function change(id, mine, seen) {
  try {
    return await changeMachine(id, { ...mine, seen });
  } catch (error) {
    if (codeOf(error) !== "changed-meanwhile") throw error;
    const now = await getMachine(id);
    const clashes = DETAILS.filter((key) => mine[key] !== seen[key] && now[key] !== seen[key]);
    const shown = Object.fromEntries(
      clashes.map((key) => [DETAIL_LABELS[key], detailWords(key, now[key]) || t("empty")]),
    );
    const question = [h("p", t("Somebody else changed this meanwhile, to:")), facts(shown)];
    const answer = await ask(question, { theirs: t("Keep theirs"), mine: t("Use mine") });
    const theirs = Object.fromEntries(clashes.map((key) => [key, now[key]]));
    return answer && change(id, answer === "mine" ? mine : { ...mine, ...theirs }, { ...seen, ...theirs });
  }
}

/**
 * @param {Site} site
 * @param {Machine} [machine]
 */
function fields({ places, types }, machine) {
  const criticalities = optionsOf(Object.entries(CRITICALITIES), machine?.criticality ?? "normal");
  const sharing = machine?.shares_nameplate
    ? t(
        "These figures come from its type. A change applies only here, or to the type if it has no other machine.",
      )
    : t("Optional. With it, the evidence can name the faulty part. Leave it empty to use the type's.");
  return [
    detailField(machine, "name", { required: true }),
    detailField(machine, "place", { list: "places" }, t("A round goes through one place.")),
    datalist("places", places),
    detailField(
      machine,
      "type",
      { list: "types" },
      t("Machines of one make and size learn faults from each other."),
    ),
    datalist("types", types),
    h(
      "div.pair",
      detailField(machine, "asset_id"),
      field(DETAIL_LABELS.criticality, h("select", { name: "criticality" }, criticalities)),
    ),
    detailField(machine, "interval_days", {
      inputmode: "numeric",
      value: machine?.interval_days ?? USUAL_INTERVAL_DAYS,
    }),
    h("div", h("h2", t("Nameplate")), h("small", sharing)),
    nameplateFields(machine),
  ];
}

/**
 * @param {Machine} machine
 * @param {Site} site
 */
function deleteButton({ id, name }, { undelete_days }) {
  const remove = () => deleteMachine(id).then(() => location.replace("#/deleted"));
  const question = plural(
    "Delete “{name}” with all its recordings? You can bring it back for {n} day.",
    "Delete “{name}” with all its recordings? You can bring it back for {n} days.",
    undelete_days,
    { name },
  );
  return action("button.danger", t("Delete this machine"), remove, { question });
}

/**
 * @param {Record<string, string>} typed
 * @returns {MachineDetails}
 */
function detailsOf(typed) {
  return {
    name: typed.name,
    place: typed.place.trim(),
    type: typed.type.trim(),
    asset_id: typed.asset_id.trim(),
    criticality: /** @type {Machine["criticality"]} */ (typed.criticality),
    interval_days: typedNumber(typed, "interval_days") ?? USUAL_INTERVAL_DAYS,
    ...nameplateOf(typed),
  };
}
