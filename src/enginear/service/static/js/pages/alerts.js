import { dismissAlert, getAlerts } from "../api.js";
import { h } from "../dom.js";
import { when } from "../format.js";
import { t } from "../language.js";
import { action } from "../parts/controls.js";
import { badge } from "../parts/status.js";
import { mayChange } from "../roles.js";
import { redraw } from "../router.js";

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
