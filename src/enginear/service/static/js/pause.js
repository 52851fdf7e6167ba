/**
 * Throttles `work`: it runs at once, and then at most once every `ms`. The last call is never dropped.
 * @param {() => void} work
 * @param {number} ms
 */
export function paced(work, ms) {
  let isResting = false;
  let isOwed = false;
  return async () => {
    isOwed = true;
    while (isOwed && !isResting) {
      [isOwed, isResting] = [false, true];
      work();
      await pause(ms);
      isResting = false;
    }
  };
}

/**
 * Resolves early when the signal aborts.
 * @param {number} ms
 * @param {AbortSignal} [signal]
 * @returns {Promise<void>}
 */
export function pause(ms, signal) {
  return new Promise((resolve) => {
    const timer = setTimeout(done, ms);
    signal?.addEventListener("abort", done);
    function done() {
      clearTimeout(timer);
      signal?.removeEventListener("abort", done);
      resolve();
    }
  });
}
