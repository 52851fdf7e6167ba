import { importMachines, listColumns } from "../api.js";
import { h, put } from "../dom.js";
import { plural, t } from "../language.js";
import { action, field, filePicker } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { more, table } from "../parts/layout.js";
import { notice } from "../parts/status.js";
import { messageOf } from "../problem.js";

const EXAMPLE = [
  [t("Feed pump"), t("Boiler house"), "7", "1475"],
  [t("Roof fan"), t("Roof"), "", ""],
];
const COLUMNS = t("Only the name is needed. If your headings differ, you can say which column is which.");
const FILES = ".csv,.tsv,.txt,.xlsx,.xlsm,.xls,.ods,text/csv";
/** @type {Record<ListField, string>} */
const FIELD_WORDS = {
  name: t("Name"),
  place: t("Place"),
  asset_id: t("Asset number"),
  type: t("Type"),
  criticality: t("Criticality"),
  interval_days: t("Days between checks"),
  rpm: t("Speed, rpm"),
  supply_hz: t("Supply, Hz"),
  poles: t("Poles"),
  bearing: t("Bearing"),
  teeth: t("Gear teeth"),
  blades: t("Blades"),
  cylinders: t("Cylinders"),
  strokes: t("Strokes"),
  engine: t("It is a petrol or diesel engine"),
};
const FIELDS = /** @type {ListField[]} */ (Object.keys(FIELD_WORDS));
/** @type {Record<ListedMachine["action"], string>} */
const ACTION_WORDS = { add: t("New"), update: t("Changes"), keep: t("Stays") };

/** @type {Page} */
export async function importPage() {
  const [choices, preview] = [h("div.stack"), h("div.stack")];
  /** @type {ListRequest | undefined} */
  let latest;
  const update = h("input", { type: "checkbox", onchange: () => latest && show(latest) });

  /** @param {ListRequest} asked */
  async function show(asked) {
    const request = { ...asked, update: update.checked };
    const run = () => importMachines(request, { dryRun: false }).then(() => location.replace("#/"));
    latest = request;
    put(preview);
    const card = await importMachines(request, { dryRun: true }).then(
      (list) => previewCard(list, run),
      (error) => notice("alarm", messageOf(error), { role: "alert" }),
    );
    if (request === latest) put(preview, card);
  }

  /** @type {(file: File, sheet?: string) => Promise<void>} */
  async function open(file, sheet) {
    latest = undefined;
    put(choices);
    put(preview);
    const layout = await listColumns(file, sheet);
    const request = { file, sheet: layout.sheet, columns: {}, update: false };
    put(
      choices,
      choicesCard(
        layout,
        (columns) => show({ ...request, columns }),
        (name) => open(file, name).catch((error) => put(preview, notice("alarm", messageOf(error)))),
      ),
    );
    await show(request);
  }
  return {
    title: t("Import a list"),
    back: "#/settings",
    content: [
      h(
        "section.card",
        h("p", t("Choose a workbook or a CSV file, with a row of headings. For example:")),
        table(["name", "place", "interval_days", "rpm"], EXAMPLE),
        h("small", COLUMNS),
        h("label.tick", update, t("Also change machines that are already here")),
        filePicker([icon("upload"), t("Choose the list")], FILES, open),
      ),
      choices,
      preview,
    ],
  };
}

/**
 * @param {ListLayout} layout
 * @param {(columns: ListRequest["columns"]) => unknown} onColumns It gets only what the person chose.
 * @param {(sheet: string) => unknown} onSheet
 */
function choicesCard({ sheet, sheets, columns, fields }, onColumns, onSheet) {
  /** @type {ListRequest["columns"]} */
  const chosen = {};
  const selects = FIELDS.map((name) => {
    const options = columns.map(({ number, heading, example }) =>
      h(
        "option",
        { value: number, selected: fields[name] === number },
        heading || number,
        example && `: ${example}`,
      ),
    );
    function onchange() {
      chosen[name] = Number(select.value) || null;
      // A column that was only guessed for another detail is given up.
      FIELDS.forEach((other, at) => {
        if (!(other in chosen) && selects[at].value === select.value) selects[at].value = "";
      });
      onColumns({ ...chosen });
    }
    const select = h("select", { onchange }, h("option", { value: "" }, t("Not in the list")), options);
    return select;
  });
  const sheetOptions = sheets.map((name) => h("option", { value: name, selected: name === sheet }, name));
  const sheetChoice = h("select", { onchange: () => onSheet(sheetChoice.value) }, sheetOptions);
  const fold = more(
    "columns",
    t("Say which column is which"),
    FIELDS.map((name, at) => field(FIELD_WORDS[name], selects[at])),
  );
  fold.open = !fields.name;
  return h("section.card", sheets.length > 1 && field(t("Sheet"), sheetChoice), fold);
}

/**
 * @param {ImportedList} list
 * @param {() => unknown} run
 */
function previewCard({ machines, unused_columns, notes }, run) {
  const nChanged = machines.filter(({ action }) => action !== "keep").length;
  const rows = machines.map((machine) => [machine.name, valuesOf(machine), ACTION_WORDS[machine.action]]);
  return h(
    "section.card",
    h("h2", nChanged ? t("Check the list, then import it") : t("This list changes nothing")),
    unused_columns.length > 0 &&
      notice("check", t("These columns are left out: {columns}.", { columns: unused_columns.join(", ") })),
    notes.map((note) => notice("check", note)),
    nChanged > 0 &&
      action("button.primary", plural("Import {n} machine", "Import {n} machines", nChanged), run),
    table([t("Machine"), t("Details"), t("Result")], rows),
  );
}

/**
 * All that a new machine gets, and what changes on another.
 * @param {ListedMachine} machine
 */
function valuesOf(machine) {
  const { action, replaces } = machine;
  return FIELDS.map((name) => {
    const [words, value] = [FIELD_WORDS[name], machine[name]];
    if (name in replaces)
      return h("div", h("b", `${words}: ${replaces[name] || t("none")} → ${value || t("none")}`));
    const isShown = action === "add" ? name !== "name" : name === "place";
    return isShown && value ? h("div", `${words}: ${value}`) : null;
  });
}
