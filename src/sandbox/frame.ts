import { assetUrls, frameHtml } from "virtual:sandbox-assets";
import { SkilltabError } from "../core/errors.ts";
import type { FromFrame } from "./protocol.ts";

export type FrameMode = "srcdoc" | "src";

/** How long a loaded `srcdoc` frame may stay silent before the `src` one is tried beside it. */
const SRCDOC_GRACE_MS = 300;
const HANDSHAKE_MS = 20_000;

export interface Frame {
  port: MessagePort;
  remove(): void;
}

function load(mode: FrameMode, onLoad: () => void, onHello: (frame: Frame) => void): Frame {
  const element = document.createElement("iframe");
  element.setAttribute("sandbox", "allow-scripts");
  element.referrerPolicy = "no-referrer";
  element.title = "Skilltab sandbox";
  element.style.setProperty("display", "none", "important");
  if (mode === "srcdoc") element.srcdoc = frameHtml;
  else element.src = assetUrls.frame;
  const { port1: port, port2 } = new MessageChannel();
  const frame = {
    port,
    remove() {
      port.close();
      element.remove();
    },
  };
  port.onmessage = ({ data }: MessageEvent<FromFrame>) => {
    if (data.type === "hello" && data.origin === "null") onHello(frame);
  };
  element.addEventListener(
    "load",
    () => {
      element.contentWindow?.postMessage("skilltab", "*", [port2]);
      onLoad();
    },
    { once: true },
  );
  // Outside <body>, where a host page's rendering would remove it.
  document.documentElement.append(element);
  return frame;
}

/** Opens the opaque-origin frame. `srcdoc` works offline, but inherits the page's CSP, which may forbid its script. */
export function openFrame(mode: FrameMode | undefined): Promise<Frame> {
  return new Promise((resolve, reject) => {
    const frames: Frame[] = [];
    const timers: ReturnType<typeof setTimeout>[] = [];
    let settled = false;
    const settle = (winner?: Frame) => {
      settled = true;
      for (const timer of timers) clearTimeout(timer);
      for (const frame of frames) if (frame !== winner) frame.remove();
      if (winner) return resolve(winner);
      const origin = new URL(assetUrls.frame, location.href).origin;
      const advice = `If this page has a Content-Security-Policy, its frame-src must allow ${origin}.`;
      reject(new SkilltabError("sandbox-unavailable", `The sandbox's frame did not start. ${advice}`));
    };
    const fallBack = () => {
      if (mode || settled) return;
      timers.push(setTimeout(() => frames.push(load("src", () => {}, settle)), SRCDOC_GRACE_MS));
    };
    timers.push(setTimeout(() => settle(), HANDSHAKE_MS));
    frames.push(load(mode ?? "srcdoc", fallBack, settle));
  });
}
