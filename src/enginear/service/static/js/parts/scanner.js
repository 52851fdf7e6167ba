// Reads QR codes with the camera. The phone's own camera app could open the link in a browser that is not
// paired.
/** @import { DecodeQR } from "qr/decode.js" */

import { h, put } from "../dom.js";
import { t } from "../language.js";
import { pause } from "../pause.js";
import { messageOf, Problem } from "../problem.js";
import { notice } from "./status.js";

/** The app must also work if the decoder does not load. */
export const loadScanner = () => import("../../vendor/qr/decode.js").catch(() => null);

const LOOK_EVERY_MS = 150;
const CAMERA = { facingMode: "environment", width: { ideal: 1280 } };
const NO_CAMERA = t("The camera did not open. Allow it for this page in the browser's settings.");

/**
 * Scans until `onCode` accepts a code without throwing, or until `signal` aborts.
 * @param {(text: string) => unknown} onCode
 * @param {AbortSignal} signal
 */
export function scanner(onCode, signal) {
  const video = Object.assign(h("video", { playsinline: true, "aria-label": t("Camera") }), { muted: true });
  const trouble = h("div.stack", { role: "alert" });
  /** @param {unknown} error */
  const complain = (error) => put(trouble, notice("check", messageOf(error)));

  /** @param {DecodeQR} decode */
  async function look(decode) {
    const canvas = h("canvas");
    for (let last = ""; !signal.aborted; await pause(LOOK_EVERY_MS, signal)) {
      const text = codeIn(video, canvas, decode);
      if (!text || text === last) continue;
      last = text;
      try {
        return await onCode(text);
      } catch (error) {
        complain(error);
      }
    }
  }

  async function run() {
    const decode = (await loadScanner())?.decodeQR;
    if (!decode) throw new Problem(t("The scanner did not load. Open the app again within Wi-Fi range."));
    const stream = await navigator.mediaDevices?.getUserMedia({ video: CAMERA }).catch(() => null);
    if (!stream) throw new Problem(NO_CAMERA);
    try {
      video.srcObject = stream;
      video.play().catch(() => {});
      await look(decode);
    } finally {
      for (const track of stream.getTracks()) track.stop();
    }
  }
  run().catch((error) => {
    video.remove();
    complain(error);
  });
  return h("div.stack.scanner", trouble, video);
}

/**
 * @param {HTMLVideoElement} video
 * @param {HTMLCanvasElement} canvas
 * @param {DecodeQR} decode
 */
function codeIn(video, canvas, decode) {
  const { videoWidth: width, videoHeight: height } = video;
  const pen = Object.assign(canvas, { width, height }).getContext("2d", { willReadFrequently: true });
  if (!width || !pen) return null;
  pen.drawImage(video, 0, 0);
  try {
    return decode({ width, height, data: pen.getImageData(0, 0, width, height).data });
  } catch {
    return null; // most frames hold no code
  }
}
