import { defineConfig } from "@playwright/test";
import { chromiumLaunch, firefoxLaunch } from "./tests/support/browsers.ts";

export default defineConfig({
  testDir: "tests",
  testMatch: "**/*.spec.ts",
  outputDir: `test-results/${process.env.SKILLTAB_DIST ?? "dist"}`,
  timeout: 90_000,
  expect: { timeout: 20_000 },
  workers: 2,
  // Tests tagged @long take too long for every commit: `npm run test:long` runs them.
  grepInvert: process.env.SKILLTAB_LONG ? undefined : /@long/,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  projects: [
    { name: "chromium", use: { browserName: "chromium", launchOptions: chromiumLaunch } },
    { name: "firefox", grep: /@firefox/, use: { browserName: "firefox", launchOptions: firefoxLaunch } },
  ],
});
