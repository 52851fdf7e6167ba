// The strip under the title bar: what the person must know whatever page is open. It has four lines at most.
import { recalledSite } from "../api.js";
import { h, put, region } from "../dom.js";
import { counted } from "../format.js";
import { connection } from "../http.js";
import { memory } from "../memory.js";
import { dismissLate, late, lateVerdicts, noteLate } from "../queue/late.js";
import { looseRemarks } from "../queue/remarks.js";
import { onSent } from "../queue/sending.js";
import { queue, waiting } from "../queue/storage.js";
import { icon } from "./icons.js";
import { notice, noticeLink } from "./status.js";

async function draw() {
  const [unsent, remarks] = await Promise.all([waiting(), looseRemarks()]);
  const isOnScreen =
    unsent.length === 1 && !remarks.length && location.hash === `#/recordings/${unsent[0].id}`;
  const warning = recalledSite()?.warnings?.[0];
  put(
    region("#notices"),
    !connection.isUp && notice("unchecked", "Out of reach. States may be old. You can still record."),
    connection.isUp &&
      warning &&
      location.hash !== "#/settings" &&
      noticeLink("alarm", "#/settings", warning),
    unsent.length + remarks.length > 0 &&
      !isOnScreen &&
      location.hash !== "#/waiting" &&
      waitingLink(unsent, remarks),
    location.hash !== "#/verdicts" && lateLine(lateVerdicts()),
  );
}

/**
 * @param {UnsentRecording[]} unsent
 * @param {Remark[]} remarks
 */
function waitingLink(unsent, remarks) {
  const nRefused = [...unsent, ...remarks].filter(({ refusal }) => refusal).length;
  const counts = [
    unsent.length && counted(unsent.length, "recording"),
    remarks.length && counted(remarks.length, "note"),
  ];
  const refused = nRefused ? `, ${nRefused} refused` : "";
  const words = `${counts.filter(Boolean).join(" and ")} waiting on this phone${refused}`;
  return h("a.notice.check", { href: "#/waiting" }, icon("waiting"), h("span", words), icon("next"));
}

/** @param {LateVerdict[]} verdicts Worst first. */
function lateLine(verdicts) {
  if (!verdicts.length) return null;
  const [{ id, state, machineName, headline }] = verdicts;
  const link =
    verdicts.length === 1
      ? noticeLink(state, `#/recordings/${id}`, `${machineName}: ${headline}`)
      : noticeLink(state, "#/verdicts", `${verdicts.length} new verdicts need a look`);
  const dismiss = h("button", { onclick: dismissLate, "aria-label": "Dismiss" }, icon("close"));
  return h(`div.dismissible.${state}`, link, dismiss);
}

export function keepNoticesCurrent() {
  onSent(noteLate);
  for (const source of [connection, queue, late, memory]) source.addEventListener("change", draw);
  addEventListener("hashchange", draw);
  draw();
}
