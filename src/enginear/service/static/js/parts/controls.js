// Controls that do something: each is off while it works, and says beside itself what went wrong.

import { h } from "../dom.js";
import { inOrder } from "../format.js";
import { t } from "../language.js";
import { messageOf } from "../problem.js";
import { save } from "../saving.js";
import { confirmed } from "./dialog.js";
import { icon } from "./icons.js";
import { notice } from "./status.js";

/**
 * @param {HTMLButtonElement} button
 * @param {() => unknown} work
 */
async function attempt(button, work) {
  document.querySelector(".notice.failure")?.remove();
  button.disabled = true;
  button.setAttribute("aria-busy", "true");
  try {
    await work();
  } catch (error) {
    /** @param {string} name */
    const labelOf = (name) =>
      button.form?.querySelector(`[name="${CSS.escape(name)}"]`)?.closest(".field")?.firstChild?.textContent;
    const message = notice("alarm", messageOf(error, labelOf), { className: "failure", role: "alert" });
    (button.closest(".pair, .rows") ?? button).after(message);
    message.scrollIntoView({ block: "nearest" });
  } finally {
    button.disabled = false;
    button.removeAttribute("aria-busy");
  }
}

/**
 * @param {WithClasses<"button">} selector
 * @param {Content} content
 * @param {() => unknown} work
 * @param {{ question?: string, isPressed?: boolean }} [options] `question` must be confirmed first.
 */
export function action(selector, content, work, { question, isPressed } = {}) {
  async function onclick() {
    if (!question || (await confirmed(question, button.textContent))) attempt(button, work);
  }
  const button = h(selector, { type: "button", onclick, "aria-pressed": isPressed?.toString() }, content);
  return button;
}

/**
 * @param {Content} fields
 * @param {WithClasses<"button">} buttonSelector
 * @param {Content} buttonContent
 * @param {(values: Record<string, string>) => unknown} work It gets the fields' text by name.
 */
export function form(fields, buttonSelector, buttonContent, work) {
  const button = h(buttonSelector, buttonContent);
  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    const values = Array.from(new FormData(element), ([name, value]) => [name, String(value)]);
    attempt(button, () => work(Object.fromEntries(values)));
  }
  const element = h("form", { onsubmit }, fields, button);
  return element;
}

/** @type {(label: string, control: HTMLElement, hint?: string) => HTMLElement} */
export const field = (label, control, hint) => h("label.field", label, control, hint && h("small", hint));

/**
 * @param {Content} content
 * @param {string | null} accept
 * @param {(file: File) => unknown} work
 */
export function filePicker(content, accept, work) {
  const input = h("input", { type: "file", accept, hidden: true, onchange });
  const button = h("button", { type: "button", onclick: () => input.click() }, content);
  async function onchange() {
    const file = input.files?.[0];
    if (file) await attempt(button, () => work(file));
    input.value = "";
  }
  return [button, input];
}

/**
 * The file is fetched first, so that a failure shows here and is not saved as the file.
 * @param {string} text
 * @param {() => Promise<File>} getFile
 */
export const downloadRow = (text, getFile) =>
  action("button.row", [icon("download"), h("div", text)], async () => save(await getFile()));

/**
 * A field named "machine", whose value is an id.
 * @param {Machine[]} machines
 */
export function machineChoice(machines) {
  const options = [...machines]
    .sort((a, b) => inOrder(a.name, b.name))
    .map(({ id, name, place }) => h("option", { value: id }, name, place && ` (${place})`));
  return h("select", { name: "machine", required: true }, h("option", { value: "" }, t("Choose…")), options);
}
