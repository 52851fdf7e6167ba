// Buttons, forms and fields. A button is disabled while its work runs, and shows any error beside itself.

import { h } from "../dom.js";
import { inOrder } from "../format.js";
import { t } from "../language.js";
import { messageOf } from "../problem.js";
import { redraw } from "../router.js";
import { confirmed } from "./dialog.js";
import { notice } from "./status.js";

/**
 * @param {HTMLButtonElement} button
 * @param {() => unknown} work
 */
export async function attempt(button, work) {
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
 * @param {{ question?: string, isPressed?: boolean }} [options]
 *   With `question`, the person must confirm first.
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
 * @param {(values: Record<string, string>) => unknown} work It receives the text of each field, by name.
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
 * The options of a select.
 * @param {[value: string | number, words: Content][]} choices
 * @param {string | number | null} [chosen]
 */
export const optionsOf = (choices, chosen) =>
  choices.map(([value, words]) => h("option", { value, selected: value === chosen }, words));

/** @type {(id: string, values: string[]) => HTMLElement} */
export const datalist = (id, values) =>
  h("datalist", { id }, ...values.map((value) => h("option", { value })));

/** @type {(machines: Machine[]) => [id: string, words: string][]} */
export const machineChoices = (machines) =>
  [...machines]
    .sort((a, b) => inOrder(a.name, b.name))
    .map(({ id, name, place }) => [id, place ? `${name} (${place})` : name]);

/**
 * A field named "machine", whose value is the id of the machine to move a recording to.
 * @param {Machine[]} machines
 */
export function destinationField(machines) {
  const options = optionsOf([["", t("Choose…")], ...machineChoices(machines)]);
  return field(t("Move it to"), h("select", { name: "machine", required: true }, options));
}

/**
 * Drafts hold text that is typed but not yet saved, so that it survives a redraw or a visit to another page.
 * @type {Map<string, { text: string, basis: string }>}
 */
const drafts = new Map();

/**
 * Fills the control with the draft under this key, and keeps that draft up to date as the person types.
 * @template {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Control
 * @param {string} key
 * @param {Control} control It must hold the saved value.
 */
export function drafted(key, control) {
  const saved = control.value;
  control.value = drafts.get(key)?.text ?? saved;
  control.addEventListener("input", () => {
    if (control.value === saved) drafts.delete(key);
    else drafts.set(key, { text: control.value, basis: basisOf(key) ?? saved });
  });
  return control;
}

/**
 * Returns the saved value that the person saw when they began to type.
 * @param {string} key
 */
export const basisOf = (key) => drafts.get(key)?.basis;

/** @param {string} key */
export const forgetDraft = (key) => drafts.delete(key);

/**
 * Forgets a draft that the server has now saved, and shows the page with the saved value.
 * @param {string} key
 */
export function showSaved(key) {
  forgetDraft(key);
  return redraw();
}
