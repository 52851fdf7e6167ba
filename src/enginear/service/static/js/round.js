// A walk through the machines that are due. The phone keeps it, so it goes on out of reach.
import { knownMachines } from "./api.js";
import { DAY_MS, inOrder } from "./format.js";
import { recall, remember } from "./memory.js";

const KEY = "round 2"; // version 0.2 kept another shape under "round"

/** One that was left unfinished ends after a day, or what it has as done might be due again. */
export function currentRound() {
  /** @type {Round | null} */
  const round = recall(KEY);
  return round && Date.now() - round.startedAt < DAY_MS ? round : null;
}

export const endRound = () => remember(KEY, null);

/**
 * The list may be days old, so the time counts as well as the server's word.
 * @param {Machine} machine
 */
export const isDue = ({ due, due_at }) => due || (due_at !== null && Date.parse(due_at) <= Date.now());

/**
 * @param {string} title
 * @param {Machine[]} machines
 */
export function startRound(title, machines) {
  const ordered = [...machines].sort((a, b) => inOrder(a.place, b.place) || inOrder(a.name, b.name));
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

/** What is done is read from the list, so that is renewed while the phone is still in reach. */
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
    // Perhaps by a colleague. One that is still learning stays due after its recording.
    const isVisited = (machine.last_visited_at ?? "") > (visitedAt[machine.id] ?? "");
    if (isVisited || !isDue(machine)) return "done";
    return skippedIds.includes(machine.id) ? "skipped" : "due";
  }
  const found = machineIds.flatMap((id) => machines.find((machine) => machine.id === id) ?? []);
  return found.map((machine) => ({ machine, progress: progressOf(machine) }));
}
