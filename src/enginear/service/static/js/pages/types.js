// Machine types. The machines of one type are called sisters, and share a nameplate and faults.

import { changeType, getType, getTypes } from "../api.js";
import { sparkline } from "../charts/trend.js";
import { h } from "../dom.js";
import { dotted, figure } from "../format.js";
import { plural, t } from "../language.js";
import { form } from "../parts/controls.js";
import { detailField, nameplateFacts, nameplateFields, nameplateOf } from "../parts/details.js";
import { linkRow, more } from "../parts/layout.js";
import { faultSource } from "../parts/player.js";
import { stateAge, stateRow } from "../parts/status.js";
import { mayChange } from "../roles.js";
import { redraw } from "../router.js";

const ADVICE = t(
  "Give machines of one make and size the same type, under “Machine details”. " +
    "They then share its nameplate, and a fault that is taught on one is named on all.",
);
const RANKING = t(
  "The odd one out comes first. Oddness is about 1 for a machine that is as usual as its sisters. " +
    "It shows where to look first, and it is no verdict.",
);

/** @type {Page} */
export async function typesPage() {
  const rows = (await getTypes()).map(({ id, name }) => linkRow(`#/types/${id}`, "sisters", name));
  return {
    title: t("Types of machine"),
    back: "#/settings",
    content: [h("p", ADVICE), rows.length > 0 && h("nav.rows", rows)],
  };
}

/** @type {Page} */
export async function typePage({ id, signal }) {
  const type = await getType(id);
  const isSimulated = type.machines.every(({ machine }) => machine.simulated);
  const faults = type.faults.map((fault) => faultSource(fault.name, fault, signal));
  return {
    title: type.name,
    subtitle: dotted(
      plural("{n} machine", "{n} machines", type.machines.length),
      isSimulated && t("Simulated"),
    ),
    back: "#/types",
    content: [
      h("nav.rows", { "aria-label": t("Sisters, the odd one out first") }, type.machines.map(sisterRow)),
      h("small", RANKING),
      h("h2", t("Faults that they share")),
      faults.length ? faults : h("p.card", t("No fault has been taught on a machine of this type yet.")),
      h("h2", t("Nameplate")),
      h(
        "section.card",
        nameplateFacts(type),
        mayChange() && more("edit", t("Change the type"), typeForm(type)),
      ),
    ],
  };
}

/** @param {RankedMachine} ranked */
function sisterRow({ machine, change, oddness }) {
  const { id, name, state, headline, place, changes } = machine;
  const remark = dotted(
    oddness !== null && t("oddness {value}", { value: figure(oddness, 1) }),
    change !== null && t("change {value}", { value: figure(change, 1) }),
    stateAge(machine),
    place,
  );
  const row = stateRow({ href: `#/machines/${id}`, state, title: name, detail: headline, remark });
  row.querySelector("div")?.append(sparkline(changes) ?? "");
  return row;
}

/** @param {MachineType} type */
function typeForm(type) {
  /** @param {Record<string, string>} typed */
  const save = (typed) => changeType(type.id, { name: typed.name, ...nameplateOf(typed) }).then(redraw);
  const fields = [
    detailField(type, "name", { required: true }),
    h("small", t("The nameplate applies to each of its machines that has none of its own.")),
    nameplateFields(type),
  ];
  return form(fields, "button", t("Save"), save);
}
