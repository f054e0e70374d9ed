/** Starts a job's programs, all on one file system. */
import { quoteCommand } from "../../src/core/exec.ts";
import { formatBytes } from "../../src/core/limits.ts";
import { nameOf, WORKSPACE } from "../../src/files/paths.ts";
import { interpreterByEnding, interpreterByName, SKILLS, skillSuffixes } from "../../src/sandbox/layout.ts";
import type { Job } from "../../src/sandbox/protocol.ts";
import { FileSystem } from "./fs/file-system.ts";
import { openLayers } from "./fs/layers.ts";
import { LAUNCHERS } from "./launchers.ts";
import type { Page } from "./page.ts";
import { Pipe, type Process, print, type Write } from "./process.ts";
import type { Programs } from "./programs.ts";
import { runPython } from "./python/process.ts";
import { missingProgramsNote, PROGRAM_NAMES } from "./system.ts";

/** Messages are not free, so a flood of small writes is sent in pieces of this size. */
const OUTPUT_CHUNK_BYTES = 64 * 1024;
const UNBATCHED_WRITES = 200;

export class Kernel {
  readonly job: Job;
  readonly page: Page;
  readonly programs: Programs;
  readonly fs: FileSystem;
  /** Shown under the output of a command that fails. */
  readonly notes = new Set<string>();

  constructor(job: Job, page: Page, programs: Programs) {
    this.job = job;
    this.page = page;
    this.programs = programs;
    const layers = openLayers(job, PROGRAM_NAMES, (path) => page.send({ type: "missing", path }));
    this.fs = new FileSystem(layers, job, (reason) => this.kill(reason));
  }

  async runJob(): Promise<void> {
    const { command, env, stdin } = this.job;
    const stdout = this.#output("stdout");
    const stderr = this.#output("stderr");
    const argv = typeof command === "string" ? ["bash", "-c", command] : command;
    const code = await this.run({
      argv,
      env,
      cwd: WORKSPACE,
      stdin: () => stdin,
      stdout: stdout.write,
      stderr: stderr.write,
      depth: 0,
    });
    const missing = missingProgramsNote(this.fs.layers.missingPrograms);
    if (missing) this.notes.add(missing);
    if (code !== 0) for (const note of this.notes) print(stderr.write, `skilltab: ${note}\n`);
    stdout.flush();
    stderr.flush();
    const changes = this.fs.changes();
    const buffers = new Set(
      [...changes.values()].flatMap((change) => (change.kind === "file" ? [change.data.buffer] : [])),
    );
    this.page.send(
      { type: "exit", code: code & 255, changes, readFromSkill: [...this.fs.readFromSkill].sort() },
      [...buffers],
    );
  }

  /** Ends the whole command; nothing that it wrote is kept. The page stops this worker soon after. */
  kill(reason: string): never {
    this.page.send({ type: "killed", reason });
    throw new Error(reason);
  }

  /** A buffer between two programs. */
  pipe(): Pipe {
    const limit = this.job.limits.pipeBytes;
    return new Pipe(
      (size) =>
        size > limit &&
        this.kill(
          `A program printed more than the limit of ${formatBytes(limit)} into a pipe. Write large results to a file.`,
        ),
    );
  }

  /** Runs a program to its end and gives its exit code. */
  async run(process: Process): Promise<number> {
    const { processDepth } = this.job.limits;
    if (process.depth > processDepth)
      this.kill(`Programs started one another deeper than the limit of ${processDepth}.`);
    const [program = "", ...args] = process.argv;
    const interpreter = interpreterByName(program);
    if (interpreter === "python") return runPython(this, process);
    if (interpreter === "bash") return (await this.programs.shell()).runShell(this, process);
    const name = program.replace(/^(\/usr(\/local)?)?\/bin\//, "");
    const launcher = LAUNCHERS.get(name);
    if (launcher) return launcher(this, process);
    const isFile = name.includes("/") || (interpreterByEnding(name) && this.findScript(name, process.cwd));
    return isFile
      ? this.#runFile(process)
      : this.run({ ...process, argv: ["bash", "-c", quoteCommand([name, ...args])] });
  }

  /**
   * The real path of the script that `typed` means. From the workspace the active skill comes first,
   * so that no file of the user's or the model's stands in for a skill's script.
   */
  findScript(typed: string, cwd: string): string | undefined {
    const { entry, skillDir } = this.job;
    if (typed === entry?.typed && cwd === WORKSPACE) return this.fs.realFile(entry.path);
    const here = typed.startsWith("/") ? typed : `${cwd}/${typed}`;
    const inSkill = skillDir && !typed.startsWith("/") ? [`${skillDir}/${typed}`] : [];
    const byName = skillSuffixes(typed).map(([name, rest]) =>
      skillDir && name === nameOf(skillDir) ? `${skillDir}/${rest}` : `${SKILLS}/${name}/${rest}`,
    );
    for (const path of [...(cwd === WORKSPACE ? [...inSkill, here] : [here, ...inSkill]), ...byName]) {
      const real = this.fs.realFile(path);
      if (real) return real;
    }
    return undefined;
  }

  /** By its shebang, else by its ending. Zips lose the executable bit, so it is not asked for. */
  #runFile(process: Process): Promise<number> | number {
    const [typed = "", ...args] = process.argv;
    const path = this.findScript(typed, process.cwd);
    // A virtual environment's interpreter is this one.
    if (!path && /\/bin\/[^/]+$/.test(typed) && PROGRAM_NAMES.has(nameOf(typed)))
      return this.run({ ...process, argv: [nameOf(typed), ...args] });
    if (!path) {
      print(process.stderr, `bash: ${typed}: No such file or directory\n`);
      return 127;
    }
    const head = new TextDecoder().decode(this.fs.read(this.fs.resolve(path), 0, 512));
    const shebang = /^#!\s*(.*)/.exec(head)?.[1]?.trim().split(/\s+/);
    if (!shebang && head.includes("\0")) {
      print(
        process.stderr,
        `bash: ${typed}: cannot execute binary file: native programs cannot run in a browser\n`,
      );
      return 126;
    }
    const [first = "", ...options] = shebang ?? [interpreterByEnding(path) ?? "bash"];
    const interpreter =
      nameOf(first) === "env" ? options.filter((option) => option !== "-S") : [nameOf(first), ...options];
    return this.run({ ...process, argv: [...interpreter, typed, ...args] });
  }

  #output(stream: "stdout" | "stderr"): { write: Write; flush(): void } {
    let pending = new Pipe();
    let writes = 0;
    let room = this.job.limits.outputBytes;
    const flush = () => {
      const data = pending.bytes;
      if (data.length === 0) return;
      pending = new Pipe();
      this.page.send({ type: "output", stream, data }, [data.buffer]);
    };
    const write: Write = (data) => {
      // The page ends the command at the limit; until it does, more would only pile up.
      if (room < 0) return;
      pending.write(data.subarray(0, room + 1));
      room -= data.length;
      if (++writes <= UNBATCHED_WRITES || pending.bytes.length >= OUTPUT_CHUNK_BYTES || room < 0) flush();
    };
    return { write, flush };
  }
}
