// The notices under the title bar, which show on every page. There are at most four.
// One is for verdicts that arrived after the person had left the recording's page.

import { recalledSite } from "../api.js";
import { h, put, region } from "../dom.js";
import { connection } from "../http.js";
import { LOCALE, plural, t } from "../language.js";
import { memory, recall, remember } from "../memory.js";
import { looseRemarks } from "../queue/remarks.js";
import { onSent } from "../queue/sending.js";
import { queue, waiting } from "../queue/storage.js";
import { icon } from "./layout.js";
import { notice, noticeLink } from "./status.js";

const LATE_KEY = "late verdicts";
/** @type {State[]} */
const WORST_FIRST = ["alarm", "check", "retake"];

/** Fires "change" when the late verdicts change. */
const late = new EventTarget();

/** @type {() => LateVerdict[]} */
export const lateVerdicts = () => recall(LATE_KEY) ?? [];

/** @param {LateVerdict[]} verdicts */
function keepLate(verdicts) {
  verdicts.sort((a, b) => WORST_FIRST.indexOf(a.state) - WORST_FIRST.indexOf(b.state));
  remember(LATE_KEY, verdicts.length ? verdicts : null);
  late.dispatchEvent(new Event("change"));
}

/**
 * @param {UnsentRecording} unsent
 * @param {Recording} recording
 */
function noteLate({ machineName }, { id, state, headline, recorded_at }) {
  if (!WORST_FIRST.includes(state) || location.hash === `#/recordings/${id}`) return;
  const others = lateVerdicts().filter((verdict) => verdict.id !== id);
  keepLate([...others, { id, state, headline, recorded_at, machineName }]);
}

/** @param {string} recordingId */
export const noteSeen = (recordingId) => keepLate(lateVerdicts().filter(({ id }) => id !== recordingId));

export const dismissLate = () => keepLate([]);

async function draw() {
  const [unsent, remarks] = await Promise.all([waiting(), looseRemarks()]);
  const isOnScreen =
    unsent.length === 1 && !remarks.length && location.hash === `#/recordings/${unsent[0].id}`;
  const warning = recalledSite()?.warnings?.[0];
  put(
    region("#notices"),
    !connection.isUp && notice("unchecked", t("Out of reach. States may be old. You can still record.")),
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
    unsent.length && plural("{n} recording", "{n} recordings", unsent.length),
    remarks.length && plural("{n} note", "{n} notes", remarks.length),
  ];
  const things = new Intl.ListFormat(LOCALE).format(counts.filter((count) => count !== 0));
  const refused = nRefused ? `, ${plural("{n} refused", "{n} refused", nRefused)}` : "";
  const words = t("{things} waiting on this phone", { things }) + refused;
  return h("a.notice.check", { href: "#/waiting" }, icon("waiting"), h("span", words), icon("next"));
}

/** @param {LateVerdict[]} verdicts Worst first. */
function lateLine(verdicts) {
  if (!verdicts.length) return null;
  const [{ id, state, machineName, headline }] = verdicts;
  const link =
    verdicts.length === 1
      ? noticeLink(state, `#/recordings/${id}`, `${machineName}: ${headline}`)
      : noticeLink(
          state,
          "#/verdicts",
          plural("{n} new verdict needs a look", "{n} new verdicts need a look", verdicts.length),
        );
  const dismiss = h("button", { onclick: dismissLate, "aria-label": t("Dismiss") }, icon("close"));
  return h(`div.dismissible.${state}`, link, dismiss);
}

export function keepNoticesCurrent() {
  onSent(noteLate);
  for (const source of [connection, queue, late, memory]) source.addEventListener("change", draw);
  addEventListener("hashchange", draw);
  draw();
}
