import type { Runtime } from "../runtime.ts";
import type { Any } from "../types.ts";

const WINDOWS_ROOT = /^(?:[a-z]:[\\/]?|[\\/]{2}[^\\/]+[\\/]+[^\\/]+[\\/]?|[\\/])?/i;

/** The library has only POSIX's rules. Scripts use Windows's to check paths and to take them apart. */
function windowsOf(posix: Any): Any {
  const rootOf = (path: string) => WINDOWS_ROOT.exec(path)?.[0] ?? "";
  const isAbsolute = (path: string) => /^([a-z]:)?[\\/]/i.test(path);
  const forward = (path: string) => path.slice(rootOf(path).length).replaceAll("\\", "/");
  const backward = (path: string) => path.replaceAll("/", "\\");
  const parse = (path: string) => {
    const { dir, ...parts } = posix.parse(forward(path));
    return { ...parts, root: rootOf(path), dir: path.slice(0, rootOf(path).length + dir.length) };
  };
  const normalize = (path: string) =>
    backward(
      rootOf(path) +
        posix.normalize(isAbsolute(path) ? `/${forward(path)}` : forward(path)).replace(/^\//, ""),
    );
  return {
    sep: "\\",
    delimiter: ";",
    posix,
    isAbsolute,
    parse,
    normalize,
    join: (...parts: string[]) => normalize(parts.filter(Boolean).join("\\")),
    dirname: (path: string) => parse(path).dir || ".",
    basename: (path: string, ending?: string) => posix.basename(forward(path), ending),
    extname: (path: string) => posix.extname(forward(path)),
  };
}

export function createPath({ builtins }: Runtime): Any {
  const path = builtins.library("path");
  const { format } = path;
  return Object.assign(path, {
    win32: windowsOf(path),
    toNamespacedPath: (same: string) => same,
    format: (parts: Any) => format({ ...parts, ext: parts.ext?.replace(/^(?=[^.])/, ".") }),
  });
}
