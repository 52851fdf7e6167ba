// The alerts that did not arrive, and the card that shows and tests each output.

import { dismissAlert, getAlerts } from "../api.js";
import { h } from "../dom.js";
import { dotted, when } from "../format.js";
import { call, connection } from "../http.js";
import { plural, t } from "../language.js";
import { action } from "../parts/controls.js";
import { tell } from "../parts/dialog.js";
import { badge, notice } from "../parts/status.js";
import { isAdmin, mayChange } from "../roles.js";
import { redraw } from "../router.js";

const LIST_PATIENCE_MS = 4000; // the rest of the page waits for it
const TEST_PATIENCE_MS = 90_000; // a slow receiver must not make the server seem out of reach
const NOBODY = t(
  "Alarms show only in this app. Whoever runs the server can send them to mail, a chat or MQTT.",
);

/** @type {Page} */
export async function alertsPage() {
  const alerts = await getAlerts();
  const advice = h("p", t("These did not arrive. Tell the people who should know."));
  return {
    title: t("Undelivered alerts"),
    back: "#/settings",
    follows: true,
    content: alerts.length ? [advice, alerts.map(alertCard)] : h("p.card", t("No alert is undelivered.")),
  };
}

/** @param {UndeliveredAlert} alert */
function alertCard({ id, at, machine_id, machine_name, state, headline, output, trouble, given_up }) {
  const outlook = given_up ? t("Given up") : t("Still trying");
  return h(
    "section.card",
    h(
      "div",
      badge(state),
      h("h2", machine_name),
      h("p", headline),
      h("small", `${when(at)} · ${t("to {output}", { output })}`),
    ),
    h("p", h("b", outlook), trouble && `: ${trouble}.`),
    h(
      "div.pair",
      h("a.button", { href: `#/machines/${machine_id}` }, t("Open the machine")),
      given_up && mayChange() && action("button", t("Dismiss"), () => dismissAlert(id).then(redraw)),
    ),
  );
}

/** Returns nothing out of reach, since an old status could wrongly say that alerts get through. */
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
