// Lets the person pick a file on the phone, or save one there.

import { h } from "../dom.js";
import { t } from "../language.js";
import { action, attempt } from "./controls.js";
import { confirmed } from "./dialog.js";
import { icon } from "./layout.js";

// iOS greys out sound files if only audio/* is accepted. Its newer voice memos end in .qta.
const ACCEPTED =
  ".wav,.m4a,.qta,.mp3,.aac,.flac,.ogg,.opus,.amr,.3gp,.caf,.aif,.aiff,.webm,.mp4,.mov,audio/*,video/*";
const KEPT_MS = 60_000;

/**
 * @param {string} text
 * @param {(file: File, details: RecordingDetails) => unknown} work
 */
export const soundPicker = (text, work) =>
  filePicker([icon("upload"), text], ACCEPTED, (file) => work(file, { recordedAt: changedAt(file) }));

/**
 * The server uses this time only if the file's tags have no date. A file that has lost its time reports 1601,
 * 1970 or 1980.
 * @param {File} file
 */
const changedAt = (file) => (file.lastModified > Date.UTC(2000) ? file.lastModified : Date.now());

/** @param {File} file */
export async function saveFile(file) {
  // In an installed iPhone app, a download can open a preview with no way back, so the file is shared
  // instead. Sharing needs a new tap, which the dialog provides.
  const isInstalledOnIos = "standalone" in navigator && navigator.standalone;
  if (isInstalledOnIos && navigator.canShare?.({ files: [file] })) {
    if (await confirmed(t("{name} is ready.", { name: file.name }), t("Save or share"))) await share(file);
    return;
  }
  const href = URL.createObjectURL(file);
  h("a", { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}

/** @param {File} file */
const share = (file) =>
  navigator.share({ files: [file] }).catch((/** @type {Error} */ error) => {
    if (error.name !== "AbortError") throw error;
  });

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
 * The file is fetched first, so that an error is shown here and not saved as the file.
 * @param {string} text
 * @param {() => Promise<File>} getFile
 */
export const downloadRow = (text, getFile) =>
  action("button.row", [icon("download"), h("div", text)], async () => saveFile(await getFile()));
