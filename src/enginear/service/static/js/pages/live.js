// Shows live verdicts on the microphone's sound.

import { knownMachine } from "../api.js";
import { h, put } from "../dom.js";
import { when } from "../format.js";
import { t } from "../language.js";
import { action } from "../parts/controls.js";
import { icon } from "../parts/layout.js";
import { banner, notice, STATE_WORDS, titled } from "../parts/status.js";
import { askAboutHeadset } from "../sound/bandwidth.js";
import { createScope } from "../sound/scope.js";
import { streamSound } from "../sound/stream.js";

const STRIP_LENGTH = 30;
const RECONNECTING = t("The connection is cut. Listening goes on when it is back.");

/** @type {Page} */
export async function livePage({ id, signal }) {
  const machine = await knownMachine(id);
  const scope = createScope();
  const verdict = h("div.stack", { role: "status" }, idleBanner());
  const strip = h("div.strip");
  /** @type {AbortController | undefined} */
  let listening;
  /** @type {LiveVerdict | undefined} */
  let latest;
  /** @type {HTMLElement | undefined} */
  let lastAlarm;
  const stop = () => listening?.abort();
  signal.addEventListener("abort", stop);
  const startButton = action("button.primary", [icon("live"), t("Start listening")], start);
  const stopButton = h("button", { hidden: true, onclick: stop }, t("Stop"));

  /** @param {LiveVerdict} heard */
  function onVerdict(heard) {
    const { state, headline } = heard;
    latest = heard;
    if (state === "alarm")
      lastAlarm = notice("alarm", t("Last alarm, {time}: {headline}", { time: when(Date.now()), headline }));
    put(verdict, liveBanner(heard), state !== "alarm" && lastAlarm);
    strip.append(h(`span.${state}`, { role: "img", "aria-label": STATE_WORDS[state] }, icon(state)));
    if (strip.children.length > STRIP_LENGTH) strip.children[0].remove();
  }

  /**
   * While the connection is cut, an alarm stays on the screen. An OK is removed, since nothing is being
   * judged.
   */
  function onCut() {
    if (latest?.state === "alarm") put(verdict, liveBanner(latest), notice("check", RECONNECTING));
    else put(verdict, banner("unchecked", t("No verdict now"), h("p", RECONNECTING)), lastAlarm);
  }

  /** @param {boolean} isOn */
  function showListening(isOn) {
    startButton.hidden = isOn;
    stopButton.hidden = !isOn;
    latest = undefined;
    put(verdict, isOn ? banner("unchecked", t("Listening…")) : idleBanner(), lastAlarm);
  }

  async function start() {
    listening = new AbortController();
    showListening(true);
    put(strip);
    try {
      await streamSound(id, { scope, onVerdict, onCut, signal: listening.signal }).finally(stop);
    } catch (error) {
      if (error !== listening.signal.reason) await askAboutHeadset(error);
    } finally {
      scope.rest();
      showListening(false);
    }
  }
  return { ...titled(machine), content: [scope.element, startButton, stopButton, verdict, strip] };
}

/** @param {LiveVerdict} verdict */
const liveBanner = ({ state, headline, advice }) => banner(state, headline, h("p", advice));

function idleBanner() {
  const advice = t("Live verdicts are not kept. To keep one, make a recording.");
  return banner("unchecked", t("Not listening"), h("p", advice));
}
