// Recordings, notes and fault names that wait on the phone, and verdicts that arrived after they were sent.

import { knownMachines, recalledMachines } from "../api.js";
import { h } from "../dom.js";
import { dotted, when } from "../format.js";
import { connection } from "../http.js";
import { t } from "../language.js";
import { faultField } from "../parts/answers.js";
import { action, destinationField, drafted, field, forgetDraft, form } from "../parts/controls.js";
import { saveFile, soundPicker } from "../parts/files.js";
import { more } from "../parts/layout.js";
import { dismissLate, lateVerdicts } from "../parts/notices.js";
import { healthyCount, needsHealthyRecordings } from "../parts/progress.js";
import { banner, labelWords, notice, stateRow } from "../parts/status.js";
import { nextMachineLink } from "../parts/takes.js";
import { Problem } from "../problem.js";
import {
  dropRemarks,
  keepRemark,
  looseRemarks,
  moveRemarks,
  nHealthyWaiting,
  remarkOn,
} from "../queue/remarks.js";
import { discard, sendAgain, sendAll, submit } from "../queue/sending.js";
import { mayBeEvicted, soundOf, waiting } from "../queue/storage.js";
import { redraw } from "../router.js";

const LATER = t("It is sent and judged when the server is within reach and this app is open.");
const EVICTION = t(
  "This browser may delete waiting recordings if space is short, or after a week unused. " +
    "Send them today, or save a copy.",
);
const KINDS = { fault: t("Fault"), note: t("Note") };

/** @type {Page} */
export async function waitingPage() {
  const [unsent, machines] = await Promise.all([waiting(), knownMachines().catch(() => [])]);
  const cards = unsent.map((one) =>
    h(
      "section.card",
      h(
        "div",
        h("h2", one.machineName),
        h("small", dotted(when(one.recordedAt), one.label && labelWords(one.label))),
      ),
      remarkLines(one.id),
      one.problem && notice(one.refusal ? "alarm" : "unchecked", one.problem),
      h("a.button", { href: `#/recordings/${one.id}` }, t("Note or fault")),
      unsentControls(one, machines),
    ),
  );
  cards.push(...(await looseRemarks()).map(remarkCard));
  return {
    title: t("Waiting on this phone"),
    back: "#/",
    follows: true,
    content: cards.length
      ? [unsent.length > 0 && (await evictionWarning()), cards]
      : h("p.card", t("Nothing is waiting on this phone.")),
  };
}

/**
 * The page of a recording that the server does not have yet.
 * @param {UnsentRecording} unsent
 * @returns {Promise<View>}
 */
export async function unsentView(unsent) {
  const { machineId, machineName, problem, refusal } = unsent;
  const page = { title: machineName, back: `#/machines/${machineId}`, follows: true };
  const controls = h("section.card", unsentControls(unsent, recalledMachines() ?? []));
  if (refusal)
    return {
      ...page,
      content: [banner("retake", t("Not accepted"), h("p", problem)), controls, remarksForm(unsent)],
    };

  const next = nextMachineLink(machineId) ?? h("a.button.primary", { href: "#/" }, t("Next machine"));
  if (connection.isUp && !problem) {
    const sending = banner("unchecked", t("Sending…"), h("progress", { "aria-label": t("Sending") }));
    return {
      ...page,
      content: [sending, next, action("button", t("Cancel"), () => discardAndLeave(unsent))],
    };
  }
  const saved = banner(
    "unchecked",
    t("Saved on this phone"),
    h("p", LATER),
    connection.isUp && h("p", problem),
  );
  const onward = await teaching(machineId, next);
  return { ...page, content: [saved, onward, remarksForm(unsent), await evictionWarning(), controls] };
}

/**
 * @param {string} machineId
 * @param {HTMLElement} next The link to the next machine.
 */
async function teaching(machineId, next) {
  const machine = recalledMachines()?.find(({ id }) => id === machineId);
  if (!machine || !needsHealthyRecordings(machine)) return next;
  const nWaiting = await nHealthyWaiting(machineId);
  const isShort = machine.n_healthy + nWaiting < machine.n_healthy_needed;
  const again = isShort && h("a.button", { href: `#/machines/${machineId}/record` }, t("Record the next"));
  return [healthyCount(machine, nWaiting), again, next];
}

const evictionWarning = async () => (await mayBeEvicted()) && notice("check", EVICTION);

/**
 * @param {UnsentRecording} unsent
 * @param {Machine[]} machines
 */
function unsentControls(unsent, machines) {
  async function saveCopy() {
    const sound = await soundOf(unsent);
    if (!sound) throw new Problem(t("This recording is no longer on this phone: it was sent or discarded."));
    await saveFile(sound);
  }
  const sendNow = action("button", t("Send now"), () => sendAgain(unsent).then(redraw));
  const question = t("Discard this recording? It is not kept anywhere.");
  const isOrphan = unsent.refusal === "no-such-machine";
  return [
    isOrphan && otherMachineForm(unsent, machines),
    unsent.refusal && !isOrphan && replacement(unsent),
    h("div.pair", sendNow, action("button", t("Save a copy"), saveCopy)),
    unsent.refusal &&
      !isOrphan &&
      more(`move-${unsent.id}`, t("Wrong machine?"), otherMachineForm(unsent, machines)),
    action("button.danger", t("Discard"), () => discardAndLeave(unsent), { question }),
  ];
}

/** @param {UnsentRecording} unsent */
async function discardAndLeave(unsent) {
  await discard(unsent);
  if (location.hash === "#/waiting") await redraw();
  else location.replace(unsent.refusal === "no-such-machine" ? "#/" : `#/machines/${unsent.machineId}`);
}

/**
 * Offers to replace a picked file, which the person still has. A recording from the microphone is the only
 * copy.
 * @param {UnsentRecording} unsent
 */
function replacement(unsent) {
  const { machineId, machineName, label, capture } = unsent;
  if (Object.keys(capture).length) return null;
  return soundPicker(t("Choose another file"), async (file, details) => {
    const page = await submit({ id: machineId, name: machineName }, file, { ...details, label });
    moveRemarks(unsent.id, page.slice(page.lastIndexOf("/") + 1));
    await discard(unsent);
    location.replace(page);
  });
}

/**
 * @param {UnsentRecording} unsent
 * @param {Machine[]} machines
 */
function otherMachineForm(unsent, machines) {
  const others = machines.filter(({ id, simulated }) => id !== unsent.machineId && !simulated);
  return form(destinationField(others), "button.strong", t("Move and send"), ({ machine }) => {
    const chosen = others.find(({ id }) => id === machine);
    return sendAgain(unsent, chosen).then(redraw);
  });
}

/**
 * The note and fault of a waiting recording. The drafts use the same keys as on its page after it is sent.
 * @param {UnsentRecording} unsent
 */
function remarksForm({ id, machineName, label }) {
  const saved = { fault: remarkOn(id, "fault")?.text ?? "", note: remarkOn(id, "note")?.text ?? "" };

  const note = h("textarea", { name: "note", rows: 3, maxlength: 2000 }, saved.note);

  /** @param {Record<string, string>} typed */
  function save(typed) {
    for (const kind of /** @type {Remark["kind"][]} */ (Object.keys(KINDS))) {
      const text = typed[kind].trim();
      if (text) keepRemark({ id, machineName, kind, text, seen: kind === "note" ? "" : label });
      else dropRemarks(id, kind);
      forgetDraft(`${kind} ${id}`);
    }
    sendAll();
    return redraw();
  }
  const fields = [
    faultField(id, { value: saved.fault }, t("Name one only if you know. The model learns from it.")),
    field(t("Note"), drafted(`note ${id}`, note)),
  ];
  return h(
    "section.card",
    h("h2", t("What did you find?")),
    form(fields, "button", t("Save on this phone"), save),
    (saved.fault || saved.note) && notice("unchecked", t("Saved. It is sent with the recording.")),
  );
}

/** @param {string} id */
const remarkLines = (id) =>
  [remarkOn(id, "fault"), remarkOn(id, "note")].map((remark) => remark && remarkLine(remark));

/** @param {Remark} remark */
const remarkLine = ({ kind, text }) => h("p.typed", h("b", `${KINDS[kind]}: `), text);

/**
 * Shows a waiting note or fault name whose recording the server already has.
 * @param {Remark} remark
 */
function remarkCard(remark) {
  const { id, kind, machineName, problem, refusal } = remark;
  function sendAgain() {
    keepRemark({ ...remark, problem: undefined, refusal: undefined, isConfirmed: isAmbiguous });
    return sendAll().then(redraw);
  }
  function discard() {
    dropRemarks(id, kind);
    return redraw();
  }
  const isAmbiguous = refusal === "ambiguous-label";
  const question = t("Discard these words? They are not kept anywhere.");
  return h(
    "section.card",
    h("h2", machineName),
    remarkLine(remark),
    problem && notice("alarm", problem),
    h(
      "div.pair",
      action("button", isAmbiguous ? t("It is a fault") : t("Send now"), sendAgain),
      h("a.button", { href: `#/recordings/${id}` }, t("Open the recording")),
    ),
    action("button.danger", t("Discard"), discard, { question }),
  );
}

/** @type {Page} */
export async function verdictsPage() {
  const rows = lateVerdicts().map(({ id, state, machineName, headline, recorded_at }) =>
    stateRow({
      href: `#/recordings/${id}`,
      state,
      title: machineName,
      detail: headline,
      remark: when(recorded_at),
    }),
  );
  const dismiss = h("a.button", { href: "#/", onclick: dismissLate }, t("Dismiss all"));
  return {
    title: t("New verdicts"),
    back: "#/",
    follows: true,
    content: rows.length ? [h("nav.rows", rows), dismiss] : h("p.card", t("There is no new verdict.")),
  };
}
