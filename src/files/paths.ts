import { SkilltabError } from "../core/errors.ts";

/** True for a non-empty relative path with no empty, `.` or `..` part: one that cannot leave its root. */
export function isPlainPath(path: string): boolean {
  return (
    !path.includes("\0") && path.split("/").every((part) => part !== "" && part !== "." && part !== "..")
  );
}

/** Resolves `path` against the absolute folder `base` by its text alone, as `path.posix.resolve` does. */
export function resolvePath(base: string, path: string): string {
  const parts: string[] = [];
  for (const part of (path.startsWith("/") ? path : `${base}/${path}`).split("/")) {
    if (part === "..") parts.pop();
    else if (part !== "" && part !== ".") parts.push(part);
  }
  return `/${parts.join("/")}`;
}

/** Either part may be empty, and `folder` may be `/`. */
export function joinPath(folder: string, path: string): string {
  return folder && folder !== "/" && path ? `${folder}/${path}` : folder + path;
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/"), 0)) || "/";
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** True when `path` is `dir` or lies in it. */
export function isWithin(dir: string, path: string): boolean {
  return path === dir || path.startsWith(`${dir}/`);
}

export const WORKSPACE = "/workspace";

/** The absolute form of a workspace path. Throws if it names anything outside the workspace. */
export function workspacePath(path: string): string {
  const absolute = resolvePath(WORKSPACE, path);
  if (absolute.startsWith(`${WORKSPACE}/`) && !path.includes("\0")) return absolute;
  throw new SkilltabError("bad-path", `${JSON.stringify(path)} is not a file path inside ${WORKSPACE}.`);
}

/** `a.tar.gz` becomes `a-2.tar.gz`: no space or bracket that a command would have to quote. */
export function numbered(path: string, number: number): string {
  return number === 1 ? path : path.replace(/(?<!\/)(\.tar)?(\.[^./]+)?$/, `-${number}$&`);
}

/** As on Linux. */
export const MAX_LINK_HOPS = 40;
