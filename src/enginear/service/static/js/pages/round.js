import { knownMachines } from "../api.js";
import { h } from "../dom.js";
import { counted, dotted, inOrder } from "../format.js";
import { action } from "../parts/controls.js";
import { confirmed } from "../parts/dialog.js";
import { icon } from "../parts/icons.js";
import { about, stateAge } from "../parts/naming.js";
import { badge, stateRow } from "../parts/status.js";
import { visitOf } from "../parts/takes.js";
import { waiting } from "../queue/storage.js";
import { currentRound, endRound, isDue, skipStop, startRound, stopsOf } from "../round.js";
import { redraw } from "../router.js";

const MOST_NAMED = 8;
/** @type {Record<Stop["progress"], string>} */
const PROGRESS_WORDS = {
  due: "to do",
  skipped: "skipped",
  waiting: "recorded, waiting to be sent",
  done: "done",
};

/** @type {Page} */
export async function roundPage() {
  const [machines, unsent] = await Promise.all([knownMachines(), waiting()]);
  const round = currentRound();
  return {
    title: round ? `Round: ${round.title}` : "Start a round",
    back: "#/",
    follows: true,
    content: round ? walk(stopsOf(round, machines, unsent)) : placeChoice(machines.filter(isDue)),
  };
}

/** @param {Machine[]} due */
function placeChoice(due) {
  if (!due.length) return h("p.card", "No machine is due.");
  const places = [...new Set(due.map(({ place }) => place))].sort(inOrder);
  /** @type {(title: string, machines: Machine[]) => HTMLElement} */
  const choice = (title, machines) =>
    action(
      "button.row",
      [h("div", h("strong", title), h("small", `${machines.length} due`)), icon("next")],
      () => {
        startRound(title, machines);
        return redraw();
      },
    );
  /** @param {string} place */
  const dueIn = (place) => due.filter((machine) => machine.place === place);
  const rows =
    places.length > 1 || places[0] ? places.map((one) => choice(one || "No place", dueIn(one))) : [];
  return [h("h2", "Where do you go?"), h("div.rows", rows, rows.length !== 1 && choice("All places", due))];
}

/** @param {Stop[]} stops */
function walk(stops) {
  const next = stops.find(({ progress }) => progress === "due");
  const nSkipped = stops.filter(({ progress }) => progress === "skipped").length;
  const nRecorded = stops.filter(({ progress }) => progress === "done" || progress === "waiting").length;
  async function end() {
    if (nRecorded < stops.length && !(await confirmed(summary(stops), "End the round"))) return;
    endRound();
    location.hash = "#/";
  }
  return [
    h(
      "section.card",
      h("strong", dotted(`${nRecorded} of ${stops.length} recorded`, nSkipped > 0 && `${nSkipped} skipped`)),
      h("progress", { value: nRecorded, max: stops.length, "aria-label": "Machines recorded" }),
    ),
    next ? nextCard(next.machine) : action("button.primary", "Finish the round", end),
    h("nav.rows", stops.map(stopRow)),
    next && action("button", "End the round", end),
  ];
}

/**
 * For a round that ends with machines left out.
 * @param {Stop[]} stops
 */
function summary(stops) {
  const left = stops.filter(({ progress }) => progress === "due" || progress === "skipped");
  const troubled = stops.filter(({ machine }) => machine.state === "alarm" || machine.state === "check");
  /** @param {Stop[]} some */
  function names(some) {
    const named = some.slice(0, MOST_NAMED).map(({ machine }) => machine.name);
    return named.join(", ") + (some.length > MOST_NAMED ? ` and ${some.length - MOST_NAMED} more` : "");
  }
  return [
    h("h2", `End the round with ${counted(left.length, "machine")} not recorded?`),
    h("p", `${stops.length - left.length} of ${stops.length} recorded. Still due: ${names(left)}.`),
    troubled.length > 0 && h("p", `To look at: ${names(troubled)}.`),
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
    h("div", h("small", "Next"), h("h2", name), h("small", dotted(about(machine), stateAge(machine)))),
    badge(state),
    h("a.button.primary", { href }, icon("microphone"), "Record"),
    action("button", "Skip", skip),
  );
}

/** @param {Stop} stop */
function stopRow({ machine, progress }) {
  // What waits is not judged yet, so the old state must not pass for its verdict.
  const state = progress === "waiting" && machine.state === "ok" ? "unchecked" : machine.state;
  const remark = dotted(
    PROGRESS_WORDS[progress],
    visitOf(machine)?.wants_second_take && "second take wanted",
    about(machine),
  );
  return stateRow({ href: `#/machines/${machine.id}`, state, title: machine.name, remark });
}
