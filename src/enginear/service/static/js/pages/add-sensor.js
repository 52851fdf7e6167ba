import { addSensor, getMachines, getSite } from "../api.js";
import { h } from "../dom.js";
import { inOrder } from "../format.js";
import { t } from "../language.js";
import { action, field, form } from "../parts/controls.js";
import { tell } from "../parts/dialog.js";
import { notice } from "../parts/status.js";
import { Problem } from "../problem.js";

/** @type {Page} */
export async function addSensorPage() {
  const [machines, site] = await Promise.all([getMachines(), getSite()]);
  const ticks = machines
    .sort((a, b) => inOrder(a.name, b.name))
    .map(({ id, name, place }) =>
      h("label.tick", h("input", { type: "checkbox", name: id }), h("span", name, place && ` (${place})`)),
    );
  /** @param {Record<string, string>} typed */
  async function add({ name, ...ticked }) {
    const machineIds = Object.keys(ticked);
    if (!machineIds.length) throw new Problem(t("Choose the machine that it listens to."), "no-machine");
    await showCommand(await addSensor(name, machineIds));
    location.hash = "#/sensors";
  }
  const fields = [
    field(t("Sensor's name"), h("input", { name: "name", required: true, maxlength: 80 })),
    h("div", { role: "group", "aria-label": t("Machines") }, h("h2", t("It listens to")), ticks),
  ];
  return {
    title: t("Add a sensor"),
    back: "#/sensors",
    content: [
      !site.is_shared &&
        notice(
          "check",
          t("The server is not open to the network, so a sensor must run on the same computer."),
        ),
      h("section.card", form(fields, "button.primary", t("Make the command"), add)),
    ],
  };
}

/** @param {NewSensor} sensor */
export function showCommand({ name, command, config }) {
  return tell([
    h("h2", t("Start {name}", { name })),
    config && copyable(t("Save this as sensor.toml, and check each channel"), config),
    copyable(t("Run this on the sensor's computer"), command),
    !config && h("small", t("To choose a microphone, add --device and part of its name.")),
    h("small", t("The command holds the sensor's token. It is shown only once.")),
  ]);
}

/** @type {(label: string, text: string) => Content} */
function copyable(label, text) {
  const box = h("textarea", { readonly: true, rows: 5 }, text);
  async function copy() {
    box.select();
    await navigator.clipboard.writeText(text);
    button.textContent = t("Copied");
  }
  const button = action("button", t("Copy"), copy);
  return [field(label, box), button];
}
