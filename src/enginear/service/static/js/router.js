// Shows the page that the address's fragment names, so moving between pages needs no network.

import { h, put, region } from "./dom.js";
import { connection } from "./http.js";
import { t } from "./language.js";
import { icon } from "./parts/layout.js";
import { notice } from "./parts/status.js";
import { isOutOfReach, messageOf } from "./problem.js";
import { barredFrom } from "./roles.js";

const ATTENTION_MS = 60_000;

/** @type {{ pattern: RegExp, page: Page }[]} */
let routes;
/** @type {Page} */
let unpairedPage;
/** @type {{ view: View, path: string, isForUnpaired: boolean, leaving: AbortController } | undefined} */
let shown;
/** @type {AbortController | undefined} */
let loading;
let isOvertaken = false; // the data changed while the page was loading
let touchedAt = 0;
/** @type {Map<string, number>} */
const scrolledTo = new Map();

/**
 * @param {Record<string, Page>} pages
 *   By path, where ID stands for any id. An unknown path shows the first page.
 * @param {Page} pairPage
 */
export function start(pages, pairPage) {
  routes = Object.entries(pages).map(([path, page]) => ({
    pattern: new RegExp(`^${path.replace("ID", "([\\w-]+)")}$`),
    page: (visit) => barredPage(path, visit) ?? page(visit),
  }));
  unpairedPage = pairPage;
  history.scrollRestoration = "manual";
  for (const event of ["input", "click"]) {
    addEventListener(event, () => {
      touchedAt = Date.now();
    });
  }
  return show();
}

/** @param {{ isUnasked?: boolean }} [options] */
export async function show({ isUnasked = false } = {}) {
  const path = location.hash.slice(1) || "/";
  if (shown && shown.path !== path) shown.leaving.abort();
  loading?.abort();
  const leaving = new AbortController();
  loading = leaving;
  isOvertaken = false;
  const { view, isForUnpaired, hasFailed } = await load(path, leaving.signal);
  if (leaving.signal.aborted) return;
  loading = undefined;
  // A background refresh must not interrupt the person, or replace a verdict with a connection error.
  if (isUnasked && (isInUse() || (hasFailed && view.follows))) leaving.abort();
  else {
    const isInPlace = shown?.path === path && shown.isForUnpaired === isForUnpaired;
    if (shown) scrolledTo.set(shown.path, scrollY);
    shown?.leaving.abort();
    shown = { view, path, isForUnpaired, leaving };
    if (isInPlace) drawInPlace(view);
    else drawAnew(view, path);
  }
  if (isOvertaken) refresh();
}

export const redraw = () => show();

/** Updates the page in the background, unless the person is using it. */
export function refresh() {
  isOvertaken = loading !== undefined;
  if (!shown || loading || shown.leaving.signal.aborted) return;
  const { view, isForUnpaired } = shown;
  const isWrongPage = isForUnpaired === connection.isPaired;
  if (view.update && !isWrongPage) view.update().catch(() => {});
  else if ((view.follows || isWrongPage) && !isInUse()) show({ isUnasked: true });
}

/**
 * A focused field or an error delays refreshing for only a minute. Otherwise an old state could show for
 * ever.
 */
function isInUse() {
  if (document.querySelector("main [aria-busy], dialog[open]")) return true;
  if (!connection.isPaired) return false;
  const isPlaying = [...document.querySelectorAll("audio")].some((audio) => !audio.paused);
  const isAttended = document.querySelector("main :is(input, textarea, select):focus, main .failure");
  return isPlaying || (isAttended !== null && Date.now() - touchedAt < ATTENTION_MS);
}

/**
 * @param {string} path
 * @param {AbortSignal} signal
 */
async function load(path, signal) {
  const { pattern, page } = routes.find((route) => route.pattern.test(path)) ?? routes[0];
  const visit = { id: pattern.exec(path)?.[1] ?? "", signal };
  let hasFailed = false;
  if (connection.isPaired) {
    const view = await page(visit).catch((error) => {
      hasFailed = true;
      return failedView(error);
    });
    // Loading may have found that the phone is unpaired.
    if (connection.isPaired) return { view, isForUnpaired: false, hasFailed };
  }
  return { view: await unpairedPage(visit), isForUnpaired: true, hasFailed: false };
}

/** @param {View} view */
function draw({ title, subtitle, back, tool, content, isWide = false }) {
  document.title = title === "enginear" ? title : `${title} · enginear`;
  document.body.classList.toggle("wide", isWide);
  const heading = h("h1", { tabindex: -1 }, title);
  const arrow = back && h("a", { href: back, "aria-label": t("Back") }, icon("back"));
  put(region("#bar"), arrow, h("div.titles", heading, subtitle && h("p", subtitle)), tool);
  put(region("main"), content);
  return heading;
}

/**
 * @param {View} view
 * @param {string} path
 */
function drawAnew(view, path) {
  draw(view).focus({ preventScroll: true });
  scrollTo(0, view.keepsScroll ? (scrolledTo.get(path) ?? 0) : 0);
}

/** @param {View} view */
function drawInPlace(view) {
  const opened = Array.from(document.querySelectorAll("details[open]"), ({ id }) => id);
  const top = scrollY;
  draw(view);
  for (const details of document.querySelectorAll("details")) details.open ||= opened.includes(details.id);
  scrollTo(0, top);
}

/**
 * @param {string} path
 * @param {Visit} visit
 * @returns {Promise<View> | null}
 */
function barredPage(path, { id }) {
  const reason = barredFrom(path);
  if (!reason) return null;
  const [back, words] = path.startsWith("/machines/")
    ? [`#/machines/${id}`, t("Open the machine")]
    : ["#/", t("All machines")];
  const content = [notice("check", reason), h("a.button.primary", { href: back }, words)];
  return Promise.resolve({ title: t("Not for this phone"), back, content });
}

/**
 * @param {unknown} error
 * @returns {View}
 */
function failedView(error) {
  const message = notice("check", messageOf(error), { role: "alert" });
  const again = h("button", { onclick: redraw }, t("Try again"));
  return { title: "enginear", back: "#/", content: [message, again], follows: isOutOfReach(error) };
}
