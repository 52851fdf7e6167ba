// Every page is imported now, so that an open app keeps working out of reach without a service worker.

import { knownMachines, knownSite, recalledSite, renewPairing } from "./api.js";
import { connection } from "./http.js";
import { LOCALE } from "./language.js";
import { actionPage } from "./pages/action.js";
import { actionsPage } from "./pages/actions.js";
import { addSensorPage } from "./pages/add-sensor.js";
import { alertsPage } from "./pages/alerts.js";
import { auditPage } from "./pages/audit.js";
import { deletedPage } from "./pages/deleted.js";
import { deletedRecordingsPage } from "./pages/deleted-recordings.js";
import { editPage } from "./pages/edit.js";
import { faultsPage } from "./pages/faults.js";
import { gatheredPage } from "./pages/gathered.js";
import { homePage } from "./pages/home.js";
import { importPage } from "./pages/import.js";
import { livePage } from "./pages/live.js";
import { machinePage } from "./pages/machine.js";
import { modelPage } from "./pages/model.js";
import { namePage } from "./pages/name.js";
import { pairFromAddress, pairPage } from "./pages/pair.js";
import { phonesPage } from "./pages/phones.js";
import { quickCheckPage } from "./pages/quick-check.js";
import { recordPage } from "./pages/record.js";
import { recordingPage } from "./pages/recording.js";
import { reportPage } from "./pages/report.js";
import { roundPage } from "./pages/round.js";
import { scanPage } from "./pages/scan.js";
import { sensorsPage } from "./pages/sensors.js";
import { settingsPage } from "./pages/settings.js";
import { stickersPage } from "./pages/stickers.js";
import { summaryPage } from "./pages/summary.js";
import { typePage } from "./pages/type.js";
import { typesPage } from "./pages/types.js";
import { verdictsPage } from "./pages/verdicts.js";
import { waitingPage } from "./pages/waiting.js";
import { keepNoticesCurrent } from "./parts/notices.js";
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

/** Asking also finds out, on any page, whether the server is within reach and still knows this phone. */
function catchUp() {
  if (document.hidden) return;
  knownSite().catch(() => {});
  refresh();
}

async function open() {
  document.documentElement.lang = LOCALE;
  addEventListener("hashchange", () => pairFromAddress().then(() => show()));
  await pairFromAddress();
  onSent(noteRecorded);
  keepNoticesCurrent();
  // Pages need the person's role, and a round out of reach needs every machine.
  if (!recalledSite()) await Promise.allSettled([knownSite(), knownMachines()]);
  await start(PAGES, pairPage);

  // Where one of a page's requests fails and the others do not, each redraw changes the connection again.
  connection.addEventListener("change", paced(refresh, RECONNECT_MS));
  queue.addEventListener("change", refresh);
  document.addEventListener("visibilitychange", catchUp);
  addEventListener("online", catchUp);
  setInterval(catchUp, REFRESH_MS);
  keepSending();
  renewPairing().catch(() => {});
  // This is refused where the certificate is not trusted.
  navigator.serviceWorker?.register("/service-worker.js").catch(() => {});
}

// In an older browser, index.html's own words stay on the screen.
if ("timeout" in AbortSignal && "HTMLDialogElement" in window) open();
