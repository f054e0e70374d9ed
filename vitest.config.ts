import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{src,workers,build}/**/*.test.{ts,tsx}"],
    testTimeout: 30_000 + Number(process.env.FUZZ_SECONDS ?? 0) * 5000,
  },
});
