// An audio worklet that passes the microphone's samples to the page unchanged.
const BLOCK = 4096;

registerProcessor(
  "tap",
  class extends AudioWorkletProcessor {
    block = new Float32Array(BLOCK);
    filled = 0;

    /** @param {Float32Array[][]} inputs Each is a list of channels. */
    process([[samples = new Float32Array()]]) {
      for (const sample of samples) {
        this.block[this.filled++] = sample;
        if (this.filled === BLOCK) {
          this.port.postMessage(this.block);
          this.filled = 0;
        }
      }
      return true;
    }
  },
);
