// Hands a file to the person.

import { h } from "./dom.js";
import { t } from "./language.js";
import { confirmed } from "./parts/dialog.js";

const KEPT_MS = 60_000;

/** @param {File} file */
export async function save(file) {
  // A download can trap an installed iPhone app in a preview. Sharing needs a fresh tap.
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
