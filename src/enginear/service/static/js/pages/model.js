// A machine's baseline and the versions of its model.

import {
  getModelFile,
  getModels,
  importModel,
  knownMachine,
  knownSite,
  restoreModel,
  retrain,
  startBaseline,
  undoBaseline,
} from "../api.js";
import { h } from "../dom.js";
import { dotted, signed, when } from "../format.js";
import { plural, t } from "../language.js";
import { action, drafted, field, showSaved } from "../parts/controls.js";
import { tell } from "../parts/dialog.js";
import { filePicker, saveFile } from "../parts/files.js";
import { icon, linkRow, listItems, more } from "../parts/layout.js";
import { doubtLinks, modelProgress } from "../parts/progress.js";
import { badge, baselineName, labelWords, notice, titled } from "../parts/status.js";
import { codeOf, messageOf } from "../problem.js";
import { isAdmin, mayChange } from "../roles.js";
import { redraw } from "../router.js";

/** @type {Page} */
export async function modelPage({ id, signal }) {
  const [machine, versions, site] = await Promise.all([knownMachine(id), getModels(id), knownSite()]);
  const canRetrain = mayChange() && machine.n_healthy >= machine.n_healthy_needed && !machine.training;
  return {
    ...titled(machine),
    follows: true,
    content: [
      modelProgress(machine, signal),
      doubtLinks(machine),
      baselineCard(machine),
      sensorModels(machine),
      versions.length > 0 && h("h2", t("Model versions")),
      versions.map((version) => versionCard(machine, version)),
      canRetrain &&
        action("button", t("Learn again from its own recordings"), () => retrain(id).then(redraw)),
      isAdmin() && importCard(machine, site),
    ],
  };
}

/** @param {Machine} machine */
function sensorModels({ id, machine_id, sensors }) {
  const own = id === machine_id ? sensors.filter(({ model }) => model) : [];
  const rows = own.map(({ point_id, name }) =>
    linkRow(`#/machines/${point_id}/model`, "live", t("The model of {name}", { name })),
  );
  return rows.length > 0 && h("nav.rows", rows);
}

/** @param {Machine} machine */
function baselineCard(machine) {
  const { id, baseline_at, baseline_by, baseline_note, n_healthy } = machine;
  const started =
    baseline_at && t("Started: {signed}", { signed: signed({ by: baseline_by, at: baseline_at }) });
  const question = t("Go back to the baseline and the model from before?");
  /** @param {string} startedAt */
  async function undo(startedAt) {
    await undoBaseline(id, startedAt).catch((error) => {
      if (codeOf(error) !== "baseline-changed") throw error;
      return tell(messageOf(error));
    });
    await redraw();
  }
  return h(
    "section.card",
    h(
      "div",
      h("h2", baselineName(baseline_at)),
      h("small", dotted(plural("{n} healthy recording", "{n} healthy recordings", n_healthy), started)),
    ),
    baseline_note && h("p.typed", baseline_note),
    mayChange() && [
      baseline_at && action("button", t("Undo this baseline"), () => undo(baseline_at), { question }),
      more("repair", t("After a repair, or to learn anew"), repairForm(machine)),
    ],
  );
}

/** @param {Machine} machine */
function repairForm({ id }) {
  const key = `repair ${id}`;
  const note = drafted(key, h("textarea", { rows: 2, maxlength: 2000 }));
  async function start() {
    await startBaseline(id, note.value);
    await showSaved(key);
  }
  const question = t("Start a new baseline? The machine goes back to learning, and any alarm is cleared.");
  return [
    h(
      "p",
      t(
        "A repaired machine may sound different. Record its healthy sound again. History and faults are kept.",
      ),
    ),
    field(t("What was repaired?"), note),
    action("button", t("Start a new baseline"), start, { question }),
  ];
}

/**
 * @param {Machine} machine
 * @param {ModelVersion} modelVersion
 */
function versionCard(machine, modelVersion) {
  const { version, created_at, imported, conditions, trust, warnings, withdrawn, baseline_at } = modelVersion;
  const isInUse = machine.model?.version === version;
  const question = restoringQuestion(modelVersion);
  const restore = () => restoreModel(machine.id, version).then(redraw);
  const download = async () => saveFile(await getModelFile(machine.id, version));
  const otherWarnings = warnings.filter((text) => !machine.doubts.some(({ warning }) => warning === text));
  const taught = conditions.map(
    ({ label, n_recordings }) =>
      `${labelWords(label)}: ${plural("{n} recording", "{n} recordings", n_recordings)}`,
  );
  return h(
    "section.card.version",
    h(
      "div",
      h("h2", t("Version {version}", { version }), " ", isInUse && badge("learning", t("In use"))),
      h(
        "small",
        dotted(
          imported
            ? t("Imported {time}", { time: when(created_at) })
            : t("Learnt {time}", { time: when(created_at) }),
          !imported && baselineName(baseline_at),
        ),
      ),
    ),
    h("ul", listItems(taught)),
    withdrawn &&
      notice(
        "check",
        t("It learnt a recording as healthy, but that answer was taken back. It may miss a fault."),
      ),
    isInUse && [h("small", trust), otherWarnings.map((warning) => notice("check", warning))],
    h(
      "div.pair",
      mayChange() && !isInUse && !withdrawn && action("button", t("Restore"), restore, { question }),
      action("button", [icon("download"), t("Download")], download),
    ),
  );
}

/** @param {ModelVersion} modelVersion */
function restoringQuestion({ version, imported, other_baseline }) {
  const baseline = other_baseline && t("Its baseline comes back with it.");
  const caution =
    !imported && t("It stays in use until an answer changes, so correct any wrong answer first.");
  return [t("Go back to version {version}?", { version }), baseline, caution].filter(Boolean).join(" ");
}

/**
 * @param {Machine} machine
 * @param {Site} site
 */
function importCard({ id }, site) {
  const healthyLabel = drafted(
    `healthy label ${id}`,
    h("input", { autocomplete: "off", autocapitalize: "none" }),
  );
  const hint = t("Leave it empty if that is “healthy” or “normal”.");
  /** @param {File | null} file */
  const adopt = (file) => importModel(id, file, healthyLabel.value.trim()).then(redraw);
  return h(
    "section.card.folds",
    more(
      "import",
      t("Use a model made elsewhere"),
      field(t("Its name for the healthy condition"), healthyLabel, hint),
      filePicker([icon("upload"), t("Choose a model file")], null, adopt),
      site.has_model && action("button", t("Use the server's model"), () => adopt(null)),
    ),
  );
}
