import { addMachine, changeMachine, deleteMachine, getMachine, knownSite } from "../api.js";
import { h } from "../dom.js";
import { plural, t } from "../language.js";
import { action, field, form } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { facts } from "../parts/layout.js";
import { CRITICALITIES, FIGURE_LABELS, figuresOf, nameplateFields, parseCount } from "../parts/nameplate.js";
import { about } from "../parts/naming.js";
import { codeOf } from "../problem.js";
import { isAdmin } from "../roles.js";

/** @typedef {keyof MachineDetails} Detail */

const USUAL_INTERVAL_DAYS = 30;
/** @type {Record<Detail, string>} */
const LABELS = {
  name: t("Name"),
  place: t("Place"),
  interval_days: t("Days between checks"),
  asset_id: t("Asset number"),
  criticality: t("Criticality"),
  type: t("Type"),
  ...FIGURE_LABELS,
};

const DETAILS = /** @type {Detail[]} */ (Object.keys(LABELS));

/**
 * A machine's details, or without an id those of a new one.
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
 * The server writes only what differs from `seen`. Where a colleague changed the same, the person chooses.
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
    const shown = Object.fromEntries(clashes.map((key) => [LABELS[key], `${now[key] || t("empty")}`]));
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
  /** @type {(name: Detail, attributes?: Attributes, hint?: string) => HTMLElement} */
  const entry = (name, attributes, hint) =>
    field(
      LABELS[name],
      h("input", { name, value: machine?.[name], autocomplete: "off", maxlength: 80, ...attributes }),
      hint,
    );
  /** @type {(id: string, values: string[]) => HTMLElement} */
  const suggestions = (id, values) =>
    h(
      "datalist",
      { id },
      values.map((value) => h("option", { value })),
    );
  const criticalities = Object.entries(CRITICALITIES).map(([value, words]) =>
    h("option", { value, selected: value === (machine?.criticality ?? "normal") }, words),
  );
  const sharing = machine?.shares_nameplate
    ? t(
        "These figures come from its type. A change applies only here, or to the type if it has no other machine.",
      )
    : t("Optional. With it, the evidence can name the faulty part. Leave it empty to use the type's.");
  return [
    entry("name", { required: true }),
    entry("place", { list: "places" }, t("A round goes through one place.")),
    suggestions("places", places),
    entry("type", { list: "types" }, t("Machines of one make and size learn faults from each other.")),
    suggestions("types", types),
    h(
      "div.pair",
      entry("asset_id"),
      field(LABELS.criticality, h("select", { name: "criticality" }, criticalities)),
    ),
    entry("interval_days", { inputmode: "numeric", value: machine?.interval_days ?? USUAL_INTERVAL_DAYS }),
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
    interval_days: parseCount(LABELS.interval_days, typed.interval_days) ?? USUAL_INTERVAL_DAYS,
    ...figuresOf(typed),
  };
}
