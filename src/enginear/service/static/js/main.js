// Every page is imported now, so that an open app keeps working out of reach without a service worker.

import { knownMachines, knownSite, recalledSite, renewPairing } from "./api.js";
import { loadCharts } from "./charts/chart.js";
import { connection } from "./http.js";
import { actionPage, actionsPage } from "./pages/actions.js";
import { alertsPage } from "./pages/alerts.js";
import { auditPage } from "./pages/audit.js";
import { deletedPage, deletedRecordingsPage } from "./pages/deleted.js";
import { editPage } from "./pages/edit.js";
import { faultsPage } from "./pages/faults.js";
import { gatheredPage } from "./pages/gathered.js";
import { homePage } from "./pages/home.js";
import { importPage } from "./pages/import.js";
import { livePage } from "./pages/live.js";
import { machinePage } from "./pages/machine.js";
import { modelPage } from "./pages/model.js";
import { namePage, pairFromAddress, pairPage } from "./pages/pairing.js";
import { phonesPage } from "./pages/phones.js";
import { quickCheckPage, recordPage } from "./pages/record.js";
import { recordingPage } from "./pages/recording.js";
import { reportPage } from "./pages/report.js";
import { roundPage } from "./pages/round.js";
import { addSensorPage, sensorsPage } from "./pages/sensors.js";
import { settingsPage } from "./pages/settings.js";
import { scanPage, stickersPage } from "./pages/stickers.js";
import { summaryPage } from "./pages/summary.js";
import { typePage, typesPage } from "./pages/types.js";
import { verdictsPage, waitingPage } from "./pages/unsent.js";
import { keepNoticesCurrent } from "./parts/notices.js";
import { loadScanner } from "./parts/scanner.js";
import { paced } from "./pause.js";
import { keepSending, onSent } from "./queue/sending.js";
import { queue } from "./queue/storage.js";
import { noteRecorded } from "./round.js";
import { refresh, show, start } from "./router.js";

const REFRESH_MS = 30_000;
const RECONNECT_MS = 2000;
const PAGES = {
  "/": homePage,
  "/actions": actionsPage,
  "/add": editPage,
  "/alerts": alertsPage,
  "/audit": auditPage,
  "/deleted": deletedPage,
  "/deleted-recordings": deletedRecordingsPage,
  "/faults": faultsPage,
  "/import": importPage,
  "/name": namePage,
  "/phones": phonesPage,
  "/quick-check": quickCheckPage,
  "/round": roundPage,
  "/scan": scanPage,
  "/sensors": sensorsPage,
  "/sensors/add": addSensorPage,
  "/settings": settingsPage,
  "/stickers": stickersPage,
  "/summary": summaryPage,
  "/types": typesPage,
  "/verdicts": verdictsPage,
  "/waiting": waitingPage,
  "/actions/ID": actionPage,
  "/gathered/ID": gatheredPage,
  "/machines/ID": machinePage,
  "/machines/ID/audit": auditPage,
  "/machines/ID/deleted": deletedRecordingsPage,
  "/machines/ID/edit": editPage,
  "/machines/ID/live": livePage,
  "/machines/ID/model": modelPage,
  "/machines/ID/record": recordPage,
  "/machines/ID/report": reportPage,
  "/machines/ID/sticker": stickersPage,
  "/recordings/ID": recordingPage,
  "/summary/ID": summaryPage,
  "/types/ID": typePage,
};

/**
 * Refreshes the page. Asking for the site also checks that the server is there and still knows this phone.
 */
function catchUp() {
  if (document.hidden) return;
  knownSite().catch(() => {});
  refresh();
}

async function open() {
  addEventListener("hashchange", () => pairFromAddress().then(() => show()));
  await pairFromAddress();
  onSent(noteRecorded);
  keepNoticesCurrent();
  // Pages need the person's role, and a round out of reach needs every machine.
  if (!recalledSite()) await Promise.allSettled([knownSite(), knownMachines()]);
  await start(PAGES, pairPage);

  // The redraws are paced. If only some of a page's requests fail, each redraw changes the connection again.
  connection.addEventListener("change", paced(refresh, RECONNECT_MS));
  queue.addEventListener("change", refresh);
  document.addEventListener("visibilitychange", catchUp);
  addEventListener("online", catchUp);
  setInterval(catchUp, REFRESH_MS);
  // These large libraries would delay the first page. They are fetched now, while the network is there.
  loadCharts();
  loadScanner();
  keepSending();
  renewPairing().catch(() => {});
  // The browser refuses a service worker if it does not trust the certificate.
  navigator.serviceWorker?.register("/service-worker.js").catch(() => {});
}

// In an older browser the app does not start, and the notice in index.html stays on the screen.
if ("timeout" in AbortSignal && "HTMLDialogElement" in window) open();
