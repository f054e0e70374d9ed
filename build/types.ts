/** Writes the package's types. They are bundled, since a consumer installs none of our dependencies. */
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";
import { dts } from "rolldown-plugin-dts";

import { ROOT } from "./sandbox/cache.ts";

mkdirSync(join(ROOT, ".cache"), { recursive: true });
const loose = mkdtempSync(join(ROOT, ".cache/types-"));
try {
  const tsc = join(ROOT, "node_modules/typescript/bin/tsc");
  execFileSync(process.execPath, [tsc, "-p", join(ROOT, "tsconfig.types.json"), "--outDir", loose], {
    stdio: "inherit",
  });
  await build({
    input: { index: join(loose, "src/index.d.ts"), widget: join(loose, "src/widget/index.d.ts") },
    resolve: { alias: { "json-schema": join(ROOT, "node_modules/@types/json-schema/index.d.ts") } },
    plugins: [dts({ dtsInput: true, tsconfig: false })],
    output: { dir: join(ROOT, process.env.SKILLTAB_DIST ?? "dist", "types"), cleanDir: true },
  });
} finally {
  rmSync(loose, { recursive: true });
}
