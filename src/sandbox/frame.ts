import { assetUrls, frameHtml } from "virtual:sandbox-assets";
import { onBlocked } from "../core/csp.ts";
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
    const over = new AbortController();
    const settle = (outcome: Frame | SkilltabError) => {
      over.abort();
      for (const timer of timers) clearTimeout(timer);
      for (const frame of frames) if (frame !== outcome) frame.remove();
      if (outcome instanceof SkilltabError) reject(outcome);
      else resolve(outcome);
    };
    const fail = (message: string) => settle(new SkilltabError("sandbox-unavailable", message));
    const loadBySrc = () => {
      onBlocked("frame-src", assetUrls.frame, ({ message }) => fail(message), over.signal);
      frames.push(load("src", () => {}, settle));
    };
    const fallBack = () => {
      if (!mode && !over.signal.aborted) timers.push(setTimeout(loadBySrc, SRCDOC_GRACE_MS));
    };
    const advice =
      mode === "srcdoc"
        ? "A srcdoc frame needs this page's Content-Security-Policy, if it has one, to allow script-src 'unsafe-inline' 'unsafe-eval' and worker-src blob:."
        : `Check that ${assetUrls.frame} can be reached, and is served with no Content-Security-Policy or X-Frame-Options header.`;
    timers.push(setTimeout(() => fail(`The sandbox's frame did not start. ${advice}`), HANDSHAKE_MS));
    if (mode === "src") return loadBySrc();
    try {
      frames.push(load("srcdoc", fallBack, settle));
    } catch {
      // The page requires Trusted Types.
      fallBack();
    }
  });
}
