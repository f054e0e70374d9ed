import type { Plugin } from "vite";

/** A reason, the text to find (exactly once), and what takes its place. */
export type Patch = readonly [why: string, find: string, replacement: string];

function applyPatches(source: string, patches: readonly Patch[], what: string): string {
  return patches.reduce((text, [why, find, replacement]) => {
    const parts = text.split(find);
    if (parts.length !== 2) throw new Error(`${what} has changed; redo the patch "${why}".`);
    return parts.join(replacement);
  }, source);
}

/** Changes one file of a dependency, whose version is pinned, as it is bundled. */
export function patchModule(
  fileEnding: string,
  patches: readonly Patch[],
  then = (code: string) => code,
): Plugin {
  return {
    name: `patch ${fileEnding}`,
    enforce: "pre",
    transform: (code, id) => (id.endsWith(fileEnding) ? then(applyPatches(code, patches, fileEnding)) : null),
  };
}
