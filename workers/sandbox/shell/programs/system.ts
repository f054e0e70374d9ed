/** Programs that describe the machine and its paths. */
import { nameOf, parentOf, resolvePath } from "../../../../src/files/paths.ts";
import { FsError } from "../../fs/inode.ts";
import type { Program } from "./call.ts";

/** Scripts ask so as to choose between GNU and BSD options, and these tools follow GNU. */
const SYSTEM = { s: "Linux", n: "localhost", r: "6.0.0", m: "wasm32", o: "GNU/Linux" };

export const uname: Program = (call) => {
  const { has, all } = call.options("a|all s n r m|p o");
  const chosen = Object.entries(SYSTEM).filter(([key]) => has("a") || has(key));
  return call.say(all.length > 0 ? chosen.map(([, value]) => value).join(" ") : SYSTEM.s);
};

export const id: Program = (call) => {
  const { has, all } = call.options("u g G n r");
  if (all.length === 0) return call.say("uid=1000(user) gid=1000(user) groups=1000(user)");
  return call.say(has("n") ? "user" : "1000");
};

export const nproc: Program = (call) => call.say("1");

/** A terminal without colours. */
export const tput: Program = (call) => {
  const value = new Map(Object.entries({ cols: "80", lines: "24", colors: "-1" })).get(call.args[0] ?? "");
  return value ? call.say(value) : 0;
};

/** `crypto.randomUUID` needs a secure context, which the sandbox is not. */
export const uuidgen: Program = (call) =>
  call.say(
    "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, (place) => {
      const [random = 0] = crypto.getRandomValues(new Uint8Array(1));
      return (place === "x" ? random & 15 : (random & 3) | 8).toString(16);
    }),
  );

function relative(from: string, to: string): string {
  const [base, target] = [from, to].map((path) => path.split("/").filter(Boolean)) as [string[], string[]];
  let shared = 0;
  while (shared < base.length && base[shared] === target[shared]) shared++;
  return [...base.slice(shared).map(() => ".."), ...target.slice(shared)].join("/") || ".";
}

export const realpath: Program = (call) => {
  const { has, get, operands } = call.options(
    "e|canonicalize-existing m|canonicalize-missing s|no-symlinks|strip q|quiet P L relative-to=",
  );
  if (operands.length === 0) throw new Error("missing operand");
  const real = (path: string): string =>
    call.files.find(path)?.path ?? resolvePath(real(parentOf(path)), nameOf(path));
  const resolve = (typed: string) =>
    has("s") ? resolvePath(call.shell.state.cwd, typed) : real(call.path(typed));
  return call.each(operands, (typed) => {
    const path = resolve(typed);
    if (!typed || (!has("m") && !call.files.find(has("e") ? path : parentOf(path))))
      throw new FsError("ENOENT", typed);
    const base = get("relative-to");
    call.say(base ? relative(resolve(base), path) : path);
  });
};
