// The queue, in IndexedDB. A recording is deleted from it only after the server has acknowledged it.

// Phones hold unsent recordings under these names, so they cannot change.
const RECORDINGS = "takes";
const SOUNDS = "sounds";

/** Fires "change" when the waiting recordings or remarks change. */
export const queue = new EventTarget();

/** @type {Promise<IDBDatabase> | undefined} */
let opened;

// When a page is left, WebKit freezes it together with any open transaction, and the app's next page would
// wait for that transaction for ever. So a page that is left aborts its transactions and starts no more.
let present = new AbortController();
addEventListener("pagehide", () => present.abort());
addEventListener("pageshow", () => {
  if (present.signal.aborted) present = new AbortController();
});

/** @param {IDBTransaction} transaction */
function giveUp(transaction) {
  try {
    transaction.abort();
  } catch {
    // It has already been committed, so it finishes by itself.
  }
}

/** @returns {Promise<IDBDatabase>} */
function openDatabase() {
  const request = indexedDB.open("enginear", 1);
  request.onupgradeneeded = () => {
    // The sound has its own store, so that listing the queue does not load every file.
    request.result.createObjectStore(RECORDINGS, { keyPath: "id" });
    request.result.createObjectStore(SOUNDS);
  };
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/**
 * Returns the result of `work` once the transaction is complete.
 * @template Result
 * @param {IDBTransactionMode} mode
 * @param {(recordings: IDBObjectStore, sounds: IDBObjectStore) => Result} work
 */
async function transact(mode, work) {
  const ended = new AbortController();
  try {
    opened ??= openDatabase();
    const database = await opened;
    present.signal.throwIfAborted();
    const transaction = database.transaction([RECORDINGS, SOUNDS], mode, { durability: "strict" });
    present.signal.addEventListener("abort", () => giveUp(transaction), { signal: ended.signal });
    const result = work(transaction.objectStore(RECORDINGS), transaction.objectStore(SOUNDS));
    await new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
    if (mode === "readwrite") queue.dispatchEvent(new Event("change"));
    return result;
  } catch (error) {
    opened = undefined; // a phone may close the connection while the page sleeps
    throw error;
  } finally {
    ended.abort();
  }
}

/**
 * Returns the queue, oldest first. It includes cancelled recordings that the server may still have to delete.
 */
export async function stored() {
  const request = await transact("readonly", (recordings) => recordings.getAll()).catch(() => null);
  /** @type {UnsentRecording[]} */
  const unsent = request?.result ?? [];
  return unsent.sort((a, b) => a.recordedAt - b.recordedAt);
}

export const waiting = async () => (await stored()).filter(({ isCancelled }) => !isCancelled);

/** Whether the browser may delete the queue when space is short or the app is not used for some time. */
export const mayBeEvicted = async () => !(await navigator.storage?.persisted?.().catch(() => false));

/**
 * Returns undefined if the recording has been sent or discarded.
 * @param {UnsentRecording} unsent
 */
export async function soundOf(unsent) {
  /** @type {IDBRequest<ArrayBuffer | undefined>} */
  const { result: bytes } = await transact("readonly", (_, sounds) => sounds.get(unsent.id));
  return bytes && new File([bytes], unsent.name);
}

/**
 * @param {UnsentRecording} unsent
 * @param {File} file
 */
export async function keep(unsent, file) {
  const bytes = await file.arrayBuffer(); // a picked file's handle may not outlive the page
  await transact("readwrite", (recordings, sounds) => {
    recordings.put(unsent);
    sounds.put(bytes, unsent.id);
    sounds.transaction.commit(); // so that leaving the page cannot undo it
  });
  navigator.storage?.persist?.().catch(() => {});
}

/**
 * Changes a queued recording. It does nothing if the recording was sent meanwhile.
 * @param {UnsentRecording} unsent
 * @param {Partial<UnsentRecording>} changes
 */
export function update({ id }, changes) {
  return transact("readwrite", (recordings) => {
    const found = recordings.get(id);
    found.onsuccess = () => found.result && recordings.put({ ...found.result, ...changes });
  });
}

/**
 * Deletes the sound at once. The entry stays until the server is known to have no copy.
 * @param {UnsentRecording} unsent
 */
export function markCancelled(unsent) {
  return transact("readwrite", (recordings, sounds) => {
    recordings.put({ ...unsent, isCancelled: true });
    sounds.delete(unsent.id);
    sounds.transaction.commit();
  });
}

/**
 * Returns whether the recording was removed. One that was cancelled during its upload stays, so that it is
 * deleted from the server too.
 * @param {UnsentRecording} unsent
 */
export async function remove({ id, isCancelled }) {
  let isRemoved = false;
  await transact("readwrite", (recordings, sounds) => {
    const found = recordings.get(id);
    found.onsuccess = () => {
      isRemoved = isCancelled || !found.result?.isCancelled;
      if (isRemoved) for (const store of [recordings, sounds]) store.delete(id);
    };
  });
  return isRemoved;
}
