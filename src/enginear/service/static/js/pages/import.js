// Imports a list of machines from a spreadsheet, after showing what would change.

import { importMachines, listColumns } from "../api.js";
import { h, put } from "../dom.js";
import { number, plural, t } from "../language.js";
import { action, field, optionsOf } from "../parts/controls.js";
import { DETAIL_LABELS, DETAILS, detailWords } from "../parts/details.js";
import { filePicker } from "../parts/files.js";
import { columns, icon, more, table } from "../parts/layout.js";
import { notice } from "../parts/status.js";
import { messageOf } from "../problem.js";
import { show } from "../router.js";

const EXAMPLE = [
  [t("Feed pump"), t("Boiler house"), "7", "1475"],
  [t("Roof fan"), t("Roof"), "", ""],
];
const COLUMNS = t("Only the name is needed. If your headings differ, you can say which column is which.");
const FILES = ".csv,.tsv,.txt,.xlsx,.xlsm,.xls,.ods,text/csv";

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
 * @param {(columns: ListRequest["columns"]) => unknown} onColumns It receives only the person's own choices.
 * @param {(sheet: string) => unknown} onSheet
 */
function choicesCard({ sheet, sheets, columns, fields }, onColumns, onSheet) {
  /** @type {ListRequest["columns"]} */
  const chosen = {};
  /** @type {[number, Content][]} */
  const choices = columns.map(({ number, heading, example }) => [
    number,
    [heading || number, example && `: ${example}`],
  ]);
  const selects = DETAILS.map((name) => {
    function onchange() {
      chosen[name] = Number(select.value) || null;
      // If this column was only guessed for another detail, clear that guess.
      DETAILS.forEach((other, at) => {
        if (!(other in chosen) && selects[at].value === select.value) selects[at].value = "";
      });
      onColumns({ ...chosen });
    }
    const select = h(
      "select",
      { onchange },
      optionsOf([["", t("Not in the list")], ...choices], fields[name]),
    );
    return select;
  });
  const sheetOptions = optionsOf(
    sheets.map((name) => [name, name]),
    sheet,
  );
  const sheetChoice = h("select", { onchange: () => onSheet(sheetChoice.value) }, sheetOptions);
  const fold = more(
    "columns",
    t("Say which column is which"),
    DETAILS.map((name, at) => field(DETAIL_LABELS[name], selects[at])),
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
  const rows = machines.map((machine) => [
    [machine.name, h("p.muted", ACTION_WORDS[machine.action])],
    valuesOf(machine),
  ]);
  return h(
    "section.card",
    h("h2", nChanged ? t("Check the list, then import it") : t("This list changes nothing")),
    unused_columns.length > 0 &&
      notice("check", t("These columns are left out: {columns}.", { columns: unused_columns.join(", ") })),
    notes.map((note) => notice("check", note)),
    nChanged > 0 &&
      action("button.primary", plural("Import {n} machine", "Import {n} machines", nChanged), run),
    table([t("Machine"), t("Details")], rows),
  );
}

/**
 * Lists every value of a new machine, and only the changed values of an existing one.
 * @param {ListedMachine} machine
 */
function valuesOf(machine) {
  const { action, replaces } = machine;
  return DETAILS.map((name) => {
    const [label, value] = [DETAIL_LABELS[name], detailWords(name, machine[name])];
    const before = detailWords(name, replaces[name]) || t("empty");
    if (name in replaces) return h("div", h("b", `${label}: ${before} → ${value || t("empty")}`));
    const isShown = action === "add" ? name !== "name" : name === "place";
    return isShown && machine[name] ? h("div", `${label}: ${value}`) : null;
  });
}
