// A round is a walk past the machines that are due. It is stored on the phone, so it works out of reach.

import { knownMachines } from "./api.js";
import { byPlace, DAY_MS } from "./format.js";
import { recall, remember } from "./memory.js";

const KEY = "round 2"; // version 0.2 kept another shape under "round"

/** An unfinished round ends after a day, since machines that it counts as done may be due again. */
export function currentRound() {
  /** @type {Round | null} */
  const round = recall(KEY);
  return round && Date.now() - round.startedAt < DAY_MS ? round : null;
}

export const endRound = () => remember(KEY, null);

/**
 * The stored list may be days old, so the due time is checked as well as the server's flag.
 * @param {Machine} machine
 */
export const isDue = ({ due, due_at }) => due || (due_at !== null && Date.parse(due_at) <= Date.now());

/**
 * @param {string} title
 * @param {Machine[]} machines
 */
export function startRound(title, machines) {
  const ordered = [...machines].sort(byPlace);
  /** @type {Round} */
  const round = {
    title,
    startedAt: Date.now(),
    machineIds: ordered.map(({ id }) => id),
    visitedAt: Object.fromEntries(ordered.map(({ id, last_visited_at }) => [id, last_visited_at])),
    skippedIds: [],
  };
  remember(KEY, round);
}

/** @param {string} machineId */
export const isOnRound = (machineId) => currentRound()?.machineIds.includes(machineId) ?? false;

/** @param {string} machineId */
export function skipStop(machineId) {
  const round = currentRound();
  if (round) remember(KEY, { ...round, skippedIds: [...round.skippedIds, machineId] });
}

/**
 * A round's progress is read from the list of machines, so fetch that list while the server is within reach.
 */
export function noteRecorded() {
  if (currentRound()) knownMachines().catch(() => {});
}

/**
 * @param {Round} round
 * @param {Machine[]} machines
 * @param {UnsentRecording[]} unsent
 * @returns {Stop[]}
 */
export function stopsOf({ machineIds, visitedAt, skippedIds }, machines, unsent) {
  /** @param {Machine} machine */
  function progressOf(machine) {
    if (unsent.some(({ machineId, refusal }) => machineId === machine.id && !refusal)) return "waiting";
    // A colleague's recording counts too. A machine that is still learning stays due after it was recorded.
    const isVisited = (machine.last_visited_at ?? "") > (visitedAt[machine.id] ?? "");
    if (isVisited || !isDue(machine)) return "done";
    return skippedIds.includes(machine.id) ? "skipped" : "due";
  }
  const found = machineIds.flatMap((id) => machines.find((machine) => machine.id === id) ?? []);
  return found.map((machine) => ({ machine, progress: progressOf(machine) }));
}
