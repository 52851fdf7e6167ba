// Lets the app open when the server is out of reach. It caches the app's own files, and no data.
const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {WorkerGlobalScope} */ (self));
const CACHE = "enginear-shell";
const LISTING = "/shell.json";
const PATIENCE_MS = 3000;
let unreachableUntil = 0;
let isCurrent = Promise.resolve(false); // whether the cache has the server's present version of every file

worker.addEventListener("install", (event) => {
  worker.skipWaiting();
  event.waitUntil(keepShell());
});

worker.addEventListener("activate", (event) => event.waitUntil(worker.clients.claim()));

worker.addEventListener("fetch", (event) => {
  const { pathname } = new URL(event.request.url);
  if (event.request.method !== "GET" || pathname.startsWith("/api/")) return;
  if (event.request.mode === "navigate") {
    isCurrent = checkVersion().catch(() => false);
    event.waitUntil(isCurrent.then(async (yes) => yes || keepShell()).catch(() => {}));
  }
  event.respondWith(freshOrKept(event.request));
});

async function keepShell() {
  /** @type {string[]} */
  const files = await (await fetch(LISTING)).json();
  await (await caches.open(CACHE)).addAll([LISTING, ...files]);
}

/** One request tells whether any file has changed, so that an unchanged app needs no request for each. */
async function checkVersion() {
  const cache = await caches.open(CACHE);
  const version = (await fetch(LISTING, { signal: AbortSignal.timeout(PATIENCE_MS) })).headers.get("ETag");
  if (version && version === (await cache.match(LISTING))?.headers.get("ETag")) return true;
  await cache.delete(LISTING); // the cache mixes two versions until keepShell has finished
  return false;
}

/** @param {Request} request */
async function freshOrKept(request) {
  const cache = await caches.open(CACHE);
  const kept = await cache.match(request, { ignoreSearch: true });
  if (kept && request.mode !== "navigate" && (await isCurrent)) return kept;
  // At the edge of Wi-Fi range, requests hang. After one timeout, the page's other files come from the cache.
  if (kept && Date.now() < unreachableUntil) return kept;
  try {
    const signal = kept && AbortSignal.timeout(PATIENCE_MS);
    const fresh = await fetch(request.url, { signal, redirect: request.redirect });
    if (await isOwn(fresh)) {
      // The file is still served if the phone's storage is full.
      await cache.put(request, fresh.clone()).catch(() => {});
      return fresh;
    }
    const mayBeSignIn = request.mode === "navigate" && fresh.status < 500;
    return mayBeSignIn ? fresh : (kept ?? fresh);
  } catch {
    unreachableUntil = Date.now() + 3 * PATIENCE_MS;
    return kept ?? Response.error();
  }
}

/**
 * Whether this is the app's own file. A proxy's sign-in page must not be cached as the app.
 * @param {Response} response
 */
async function isOwn(response) {
  if (!response.ok || response.redirected) return false;
  const isPage = response.headers.get("Content-Type")?.startsWith("text/html");
  return !isPage || (await response.clone().text()).includes('<script type="module" src="/js/main.js">');
}
