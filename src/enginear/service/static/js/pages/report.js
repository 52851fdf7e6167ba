// A machine's printable report.

import { getMachine, getRecording, getRecordings, getTrend } from "../api.js";
import { trendCard } from "../charts/trend.js";
import { h } from "../dom.js";
import { dotted, figure, whenRecorded } from "../format.js";
import { plural, t } from "../language.js";
import { nameplateFacts } from "../parts/details.js";
import { evidenceCard, leadWithFinding } from "../parts/evidence.js";
import { printHeader, table } from "../parts/layout.js";
import { about, banner, basisWords, STATE_WORDS, titled } from "../parts/status.js";
import { historyOf } from "../parts/takes.js";

const LISTED = 30;

/** @type {Page} */
export async function reportPage({ id, signal }) {
  const [machine, recordings, trend] = await Promise.all([
    getMachine(id),
    getRecordings(id, LISTED + 1),
    getTrend(id),
  ]);
  const deciding = machine.deciding_recording_id ? await getRecording(machine.deciding_recording_id) : null;
  const explained = deciding?.state !== "retake" && deciding;
  const source =
    deciding && h("small", t("The recording that decides it: {time}", { time: whenRecorded(deciding) }));
  const verdict = banner(machine.state, machine.headline, h("p", machine.next_step), source);
  if (explained) leadWithFinding(verdict, explained);

  return {
    ...titled(machine),
    title: t("Report: {name}", { name: machine.name }),
    content: [
      printHeader(machine.name, about(machine)),
      verdict,
      detailsCard(machine),
      explained && evidenceCard(explained, signal, { isOpen: true }),
      trendCard(id, trend, signal, { isOpen: true }),
      recordings.length > 0 && recordingsCard(recordings),
    ],
  };
}

/** @param {Machine} machine */
function detailsCard(machine) {
  const { model } = machine;
  return h(
    "section.card",
    nameplateFacts(machine),
    h("p", dotted(basisWords(machine), model?.provisional && t("provisional"))),
    model && h("small", model.trust),
  );
}

/** @param {Recording[]} recordings */
function recordingsCard(recordings) {
  const isCut = recordings.length > LISTED;
  const rows = historyOf(recordings.slice(0, LISTED)).map((recording) => {
    const { state, headline, note, signatures } = recording;
    const { verdict, model_version } = recording.judged_again ?? recording;
    const answered = recording.label && signatures.label?.by && ` (${signatures.label.by})`;
    const version = model_version !== null && t("Model version {version}", { version: model_version });
    return [
      whenRecorded(recording),
      [h("b", STATE_WORDS[state]), ` ${headline}`, answered, h("p.muted", dotted(note, version))],
      figure(verdict.change, 2),
    ];
  });
  return h(
    "section.card",
    h(
      "h2",
      isCut ? plural("The latest {n} recording", "The latest {n} recordings", LISTED) : t("All recordings"),
    ),
    isCut && h("small", t("There are earlier ones. “History as CSV” on the machine's page has them all.")),
    table([t("Recorded"), t("Finding"), t("Change")], rows),
  );
}
