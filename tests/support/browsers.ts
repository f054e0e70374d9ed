import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { LaunchOptions } from "@playwright/test";

function findProgram(setting: string | undefined, names: string[]): string | undefined {
  const dirs = (process.env.PATH ?? "").split(delimiter);
  return setting ?? names.flatMap((name) => dirs.map((dir) => join(dir, name))).find(existsSync);
}

/** Without an `executablePath`, Playwright uses its own download. */
export const chromiumLaunch: LaunchOptions = {
  executablePath: findProgram(process.env.CHROMIUM_PATH, ["chromium", "chromium-browser", "google-chrome"]),
  args: [
    // Chromium calls home whatever the other flags say.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.*, EXCLUDE localhost, EXCLUDE *.localhost",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ],
};

const stockFirefox = findProgram(process.env.FIREFOX_PATH, ["firefox-esr", "firefox"]);

/** Playwright drives a stock Firefox over WebDriver BiDi, which it calls the `moz-firefox` channel. */
export const firefoxLaunch: LaunchOptions = stockFirefox
  ? { executablePath: stockFirefox, channel: "moz-firefox" }
  : {};
