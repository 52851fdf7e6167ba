// Starts a round, and leads through its machines.

import { knownMachines } from "../api.js";
import { h } from "../dom.js";
import { dotted, firstOf, inOrder } from "../format.js";
import { plural, t } from "../language.js";
import { action } from "../parts/controls.js";
import { confirmed } from "../parts/dialog.js";
import { icon } from "../parts/layout.js";
import { about, badge, isTroubled, stateAge, stateRow } from "../parts/status.js";
import { visitOf } from "../parts/takes.js";
import { waiting } from "../queue/storage.js";
import { currentRound, endRound, isDue, skipStop, startRound, stopsOf } from "../round.js";
import { redraw } from "../router.js";

const MOST_NAMED = 8;
/** @type {Record<Stop["progress"], string>} */
const PROGRESS_WORDS = {
  due: t("to do"),
  skipped: t("skipped"),
  waiting: t("recorded, waiting to be sent"),
  done: t("done"),
};

/** @type {Page} */
export async function roundPage() {
  const [machines, unsent] = await Promise.all([knownMachines(), waiting()]);
  const round = currentRound();
  return {
    title: round ? t("Round: {title}", { title: round.title }) : t("Start a round"),
    back: "#/",
    follows: true,
    content: round ? walk(stopsOf(round, machines, unsent)) : placeChoice(machines.filter(isDue)),
  };
}

/** @param {Machine[]} due */
function placeChoice(due) {
  if (!due.length) return h("p.card", t("No machine is due."));
  const places = [...new Set(due.map(({ place }) => place))].sort(inOrder);
  /** @type {(title: string, machines: Machine[]) => HTMLElement} */
  const choice = (title, machines) =>
    action(
      "button.row",
      [h("div", h("strong", title), h("small", plural("{n} due", "{n} due", machines.length))), icon("next")],
      () => {
        startRound(title, machines);
        return redraw();
      },
    );
  /** @param {string} place */
  const dueIn = (place) => due.filter((machine) => machine.place === place);
  const rows =
    places.length > 1 || places[0] ? places.map((one) => choice(one || t("No place"), dueIn(one))) : [];
  return [
    h("h2", t("Where do you go?")),
    h("div.rows", rows, rows.length !== 1 && choice(t("All places"), due)),
  ];
}

/** @param {Stop[]} stops */
function walk(stops) {
  const next = stops.find(({ progress }) => progress === "due");
  const nSkipped = stops.filter(({ progress }) => progress === "skipped").length;
  const nRecorded = stops.filter(({ progress }) => progress === "done" || progress === "waiting").length;
  async function end() {
    if (nRecorded < stops.length && !(await confirmed(summary(stops), t("End the round")))) return;
    endRound();
    location.hash = "#/";
  }
  return [
    h(
      "section.card",
      h(
        "strong",
        dotted(
          t("{part} of {total} recorded", { part: nRecorded, total: stops.length }),
          nSkipped > 0 && plural("{n} skipped", "{n} skipped", nSkipped),
        ),
      ),
      h("progress", { value: nRecorded, max: stops.length, "aria-label": t("Machines recorded") }),
    ),
    next ? nextCard(next.machine) : action("button.primary", t("Finish the round"), end),
    h("nav.rows", stops.map(stopRow)),
    next && action("button", t("End the round"), end),
  ];
}

/**
 * The question that is asked before ending a round with unrecorded machines.
 * @param {Stop[]} stops
 */
function summary(stops) {
  const left = stops.filter(({ progress }) => progress === "due" || progress === "skipped");
  const troubled = stops.filter(({ machine }) => isTroubled(machine));
  /** @param {Stop[]} some */
  const names = (some) =>
    firstOf(
      some.map(({ machine }) => machine.name),
      MOST_NAMED,
      ", ",
    );
  return [
    h(
      "h2",
      plural(
        "End the round with {n} machine not recorded?",
        "End the round with {n} machines not recorded?",
        left.length,
      ),
    ),
    h(
      "p",
      t("{part} of {total} recorded. Still due: {names}.", {
        part: stops.length - left.length,
        total: stops.length,
        names: names(left),
      }),
    ),
    troubled.length > 0 && h("p", t("To look at: {names}.", { names: names(troubled) })),
  ];
}

/** @param {Machine} machine */
function nextCard(machine) {
  const { id, name, state, simulated } = machine;
  function skip() {
    skipStop(id);
    return redraw();
  }
  const href = `#/machines/${id}${simulated ? "" : "/record"}`;
  return h(
    "section.card.next",
    h("div", h("small", t("Next")), h("h2", name), h("small", dotted(about(machine), stateAge(machine)))),
    badge(state),
    h("a.button.primary", { href }, icon("microphone"), t("Record")),
    action("button", t("Skip"), skip),
  );
}

/** @param {Stop} stop */
function stopRow({ machine, progress }) {
  // A waiting recording has no verdict yet, so the machine's old OK must not be shown as its result.
  const state = progress === "waiting" && machine.state === "ok" ? "unchecked" : machine.state;
  const remark = dotted(
    PROGRESS_WORDS[progress],
    visitOf(machine)?.wants_second_take && t("second take wanted"),
    about(machine),
  );
  return stateRow({ href: `#/machines/${machine.id}`, state, title: machine.name, remark });
}
