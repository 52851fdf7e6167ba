// The first page: what to do, and the list of machines with its search and filters.

import { addDemoMachine, knownActions, knownMachines, knownSite } from "../api.js";
import { h, put } from "../dom.js";
import { inOrder } from "../format.js";
import { plural, t } from "../language.js";
import { action, optionsOf } from "../parts/controls.js";
import { icon, listItems } from "../parts/layout.js";
import { machineRows, machineTable } from "../parts/machines.js";
import { noticeLink, STATE_WORDS, STATES } from "../parts/status.js";
import { waiting } from "../queue/storage.js";
import { isAdmin, mayChange } from "../roles.js";
import { currentRound, isDue } from "../round.js";
import { refresh } from "../router.js";
import { matching } from "../search.js";
import { actionCard } from "./actions.js";

const DESKTOP = matchMedia("(min-width: 60em)");
const SEARCH_FROM = 6;
const N_ACTIONS = 3;
const FIRST_STEPS = [
  t("Add a machine."),
  t("Record it three times while it runs well."),
  t("Record it on each round, and see whether its sound has changed."),
];

/**
 * The search, the filters and the order. They are kept after leaving the page, so Back shows the same list.
 * @type {{ typed: string, place: string, state: State | null, column: string, isReversed: boolean }}
 */
const wanted = { typed: "", place: "", state: null, column: "state", isReversed: false };

// Out of reach, the phone may have no stored actions. The machines are shown even then.
const load = () => Promise.all([knownMachines(), waiting(), knownSite(), knownActions().catch(() => [])]);

/** @type {Page} */
export async function homePage({ signal }) {
  let [machines, unsent, site, actions] = await load();
  const bar = { title: "enginear", tool: tools() };
  if (!machines.length) return { ...bar, content: welcome(), follows: true };

  // An update redraws the parts around the search box, so that it does not interrupt typing.
  const [top, chips, list] = [h("div.stack"), h("div.chips"), h("div.stack")];
  const prompt = t("Find a machine");
  const search = h("input", {
    type: "search",
    placeholder: prompt,
    "aria-label": prompt,
    value: wanted.typed,
  });
  const place = h("select", { "aria-label": t("Place") });
  const finder = h("div.finder", search, place);
  finder.addEventListener("input", () => want({ typed: search.value, place: place.value }));

  /** @param {Partial<typeof wanted>} changes */
  function want(changes) {
    Object.assign(wanted, changes);
    const focusedId = document.activeElement?.id;
    const found = machines
      .filter(matching(wanted.typed, machines))
      .filter((one) => [one.place, ""].includes(wanted.place));
    const shown = found.filter(({ state }) => !wanted.state || state === wanted.state);
    const listed = DESKTOP.matches ? machineTable(shown, unsent, wanted, want) : machineRows(shown, unsent);
    put(chips, stateChips(found, want));
    put(
      list,
      shown.length ? listed : h("p.card", t("No machine matches.")),
      hiddenAlarms(machines, shown, showAll),
    );
    if (focusedId) document.getElementById(focusedId)?.focus({ preventScroll: true });
  }

  function showAll() {
    search.value = place.value = "";
    want({ typed: "", place: "", state: null });
  }

  function draw() {
    const places = [...new Set(machines.map((machine) => machine.place))].filter(Boolean).sort(inOrder);
    if (!places.includes(wanted.place)) wanted.place = "";
    const options = optionsOf(
      ["", ...places].map((one) => [one, one || t("All places")]),
      wanted.place,
    );
    if (document.activeElement !== place) put(place, options);
    place.hidden = !places.length;
    finder.hidden = machines.length < SEARCH_FROM && !wanted.typed && !wanted.place;
    put(top, alertsLink(site), firstActions(actions), roundLink(machines));
    want({});
  }

  async function update() {
    [machines, unsent, site, actions] = await load();
    draw();
  }
  draw();
  DESKTOP.addEventListener("change", refresh, { signal });
  const add = mayChange() && h("a.button", { href: "#/add" }, icon("add"), t("Add a machine"));
  const summary = h("a.button", { href: "#/summary" }, icon("print"), t("Site summary"));
  const content = [top, h("div.filters", finder, chips), list, add, mayChange() && quickCheckLink(), summary];
  return { ...bar, content, update, keepsScroll: true, isWide: true };
}

const quickCheckLink = () =>
  h("a.button", { href: "#/quick-check" }, icon("microphone"), t("Quick check of an engine"));

const tools = () => [
  h("a", { href: "#/scan", "aria-label": t("Scan a sticker") }, icon("scan")),
  h("a", { href: "#/settings", "aria-label": t("Settings") }, icon("settings")),
];

/** @param {Site} site */
function alertsLink({ n_undelivered }) {
  const words = plural("{n} alert did not get through", "{n} alerts did not get through", n_undelivered);
  return n_undelivered > 0 && noticeLink("alarm", "#/alerts", words);
}

/** @param {OpenAction[]} actions */
function firstActions(actions) {
  if (!actions.length) return null;
  return [
    h("h2", t("What to do")),
    h("div.actions", actions.slice(0, N_ACTIONS).map(actionCard)),
    actions.length > N_ACTIONS &&
      h("a.button", { href: "#/actions" }, plural("All {n} action", "All {n} actions", actions.length)),
  ];
}

/** @param {Machine[]} machines */
function roundLink(machines) {
  const nDue = machines.filter(isDue).length;
  const words = currentRound()
    ? t("Go on with the round")
    : nDue > 0 && plural("Start a round: {n} due", "Start a round: {n} due", nDue);
  return mayChange() && words && h("a.button.primary", { href: "#/round" }, icon("round"), words);
}

/**
 * @param {Machine[]} machines
 * @param {(changes: { state: State | null }) => void} want
 */
function stateChips(machines, want) {
  return STATES.map((state) => {
    const count = machines.filter((machine) => machine.state === state).length;
    const isPressed = state === wanted.state;
    const onclick = () => want({ state: isPressed ? null : state });
    const attributes = { id: `only-${state}`, onclick, "aria-pressed": `${isPressed}` };
    return (
      (count > 0 || isPressed) &&
      h(
        `button.${state}`,
        attributes,
        icon(state),
        t("{count} {state}", { count, state: STATE_WORDS[state] }),
      )
    );
  });
}

/**
 * A button that clears the filters. It says how many alarms they hide, since one may have been left on.
 * @param {Machine[]} machines
 * @param {Machine[]} shown
 * @param {() => void} showAll
 */
function hiddenAlarms(machines, shown, showAll) {
  const nAlarms = machines.filter((machine) => machine.state === "alarm" && !shown.includes(machine)).length;
  const words = nAlarms
    ? plural(
        "Show all {total}, with {n} more in alarm",
        "Show all {total}, with {n} more in alarm",
        nAlarms,
        { total: machines.length },
      )
    : t("Show all {total}", { total: machines.length });
  return (
    shown.length < machines.length && h(nAlarms ? "button.danger" : "button", { onclick: showAll }, words)
  );
}

function welcome() {
  if (!mayChange()) return h("p.card", t("There are no machines yet."));
  async function addDemo() {
    location.hash = `#/machines/${(await addDemoMachine()).id}`;
  }
  return [
    h(
      "section.card",
      h("h2", t("Hear faults before they stop the line")),
      h("ol", listItems(FIRST_STEPS)),
      h("a.button.primary", { href: "#/add" }, icon("add"), t("Add a machine")),
      isAdmin() && h("a.button", { href: "#/import" }, icon("upload"), t("Import a list")),
      quickCheckLink(),
    ),
    isAdmin() &&
      h(
        "section.card",
        h("h2", t("No machine at hand?")),
        h(
          "p",
          t(
            "The demo motor and its two sisters are simulated. Give it a fault, and see what the app makes of it.",
          ),
        ),
        action("button", t("Try the demo motor"), addDemo),
      ),
  ];
}
