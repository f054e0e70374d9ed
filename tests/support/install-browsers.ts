/** Runs before the browser tests: installs Chromium and Firefox unless they are here. */
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";
import { chromium, firefox } from "@playwright/test";
import { chromiumLaunch, firefoxLaunch } from "./browsers.ts";

const run = (command: string) =>
  execSync(command, { stdio: "inherit", env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" } });

const missing = [
  { browser: chromium, found: chromiumLaunch.executablePath, debian: "chromium" },
  { browser: firefox, found: firefoxLaunch.executablePath, debian: "firefox-esr" },
].filter(({ browser, found }) => !found && !existsSync(browser.executablePath()));

if (missing.length > 0) {
  // Ubuntu also has /etc/debian_version, but its browsers are snaps.
  const onDebian = existsSync("/etc/debian_version") && !existsSync("/etc/lsb-release");
  if (onDebian && process.getuid?.() === 0) {
    run(
      `apt-get update -qq && apt-get install -y -qq --no-install-recommends ${missing.map(({ debian }) => debian).join(" ")}`,
    );
  } else run(`npx playwright install ${missing.map(({ browser }) => browser.name()).join(" ")}`);
}
