// Where alerts go, whether they get there, and a test of each.

import { h } from "../dom.js";
import { dotted } from "../format.js";
import { call, connection } from "../http.js";
import { plural, t } from "../language.js";
import { isAdmin, mayChange } from "../roles.js";
import { redraw } from "../router.js";
import { action } from "./controls.js";
import { tell } from "./dialog.js";
import { notice } from "./status.js";

const LIST_PATIENCE_MS = 4000; // the rest of the page waits for it
const TEST_PATIENCE_MS = 90_000; // a receiver that hangs is not a server out of reach
const NOBODY = t(
  "Alarms show only in this app. Whoever runs the server can send them to mail, a chat or MQTT.",
);

/** Nothing out of reach: an old status would say that alerts get through. */
export async function outputsCard() {
  /** @type {OutputStatus[] | null} */
  const outputs = connection.isUp
    ? await call("GET", "/outputs", { patienceMs: LIST_PATIENCE_MS }).catch(() => null)
    : null;
  if (!outputs) return null;
  return h(
    "section.card",
    h("h2", t("Where alerts go")),
    outputs.length ? outputs.map(outputPart) : h("p", NOBODY),
  );
}

/** @param {OutputStatus} output */
function outputPart({ name, title, trouble, n_owed, n_given_up, is_running }) {
  const status = dotted(
    name !== title.toLowerCase() && name,
    n_owed ? plural("{n} change waiting", "{n} changes waiting", n_owed) : t("Nothing waiting"),
    n_given_up > 0 && plural("{n} given up", "{n} given up", n_given_up),
  );
  const nAbandoned = n_given_up + (is_running ? 0 : n_owed);
  const question = plural(
    "Dismiss {n} alert that did not arrive? Nothing is sent later.",
    "Dismiss {n} alerts that did not arrive? Nothing is sent later.",
    nAbandoned,
  );
  const dismiss = () => call("DELETE", `/outputs/${name}/alerts`).then(redraw);
  return h(
    "div.stack",
    { role: "group", "aria-label": title },
    h("div", h("p", h("b", title)), h("small", status)),
    trouble && notice("alarm", t("Failing: {trouble}.", { trouble })),
    isAdmin() && is_running && action("button", t("Send a test"), () => sendTest(name, title)),
    mayChange() && nAbandoned > 0 && action("button", t("Dismiss its alerts"), dismiss, { question }),
  );
}

/**
 * @param {string} name
 * @param {string} title
 */
async function sendTest(name, title) {
  /** @type {OutputTest} */
  const { delivered, trouble } = await call("POST", `/outputs/${name}/test`, {
    patienceMs: TEST_PATIENCE_MS,
  });
  const outcome = delivered
    ? notice("ok", t("The test was sent. Check that it arrived."))
    : notice("alarm", t("The test failed: {trouble}.", { trouble }));
  await tell([h("h2", title), outcome]);
  await redraw();
}
