/** What each kind of step does. */
import type { JSONSchema7 } from "@ai-sdk/provider";
import { abortable } from "../core/abort.ts";
import { SkilltabError } from "../core/errors.ts";
import type { ExecResult, Principal } from "../core/exec.ts";
import type { Model } from "../core/model.ts";
import { signatureOf } from "../core/signature.ts";
import type { Skill } from "../core/skill.ts";
import { type CallableSpec, type CallableTools, textOf } from "../core/tool.ts";
import { interpreterByEnding } from "../sandbox/layout.ts";
import { objectOf, type SkillReader, STRING, someNames } from "../tools/toolkit.ts";
import { callTyped, conform, failureOf, type Shell, typedOf } from "../tools/typed.ts";
import { compileCommand } from "./command.ts";
import type { Work } from "./parse.ts";
import { fill, fillText, type Resolve, textAt } from "./template.ts";

/** What a workflow works with. */
export interface Stage extends Shell {
  conversationId: string;
  writeFiles(files: File[]): Promise<unknown>;
  library: Pick<SkillReader, "list" | "body">;
  registry: CallableTools;
  useModel<T>(job: (model: Model) => Promise<T>, signal: AbortSignal): Promise<T>;
}

interface Performance {
  signal: AbortSignal;
  onLog(text: string): void;
}

export interface Action {
  inputSchema?: JSONSchema7;
  outputSchema?: JSONSchema7;
  warning?: string;
  /** Fills in the references. `perform` can be called again, for a retry. */
  prepare(resolve: Resolve): { input: unknown; perform(performance: Performance): Promise<unknown> };
}

const NOTIFY: CallableSpec = {
  name: "notify",
  description: "Shows a notification.",
  inputSchema: objectOf({ text: STRING }, { title: STRING }),
  outputSchema: objectOf({ shown: { type: "boolean" } }),
};

/** It never asks for the permission: that takes a click. */
function notify(input: unknown): { shown: boolean } {
  const { title = "Skilltab", text } = conform(input, NOTIFY.inputSchema, "input", NOTIFY.name) as Record<
    string,
    string
  >;
  if (globalThis.Notification?.permission !== "granted") return { shown: false };
  new Notification(title, { body: text });
  return { shown: true };
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text.trim().replace(/^```\w*\n|\n```$/g, ""));
  } catch {
    throw new SkilltabError("bad-result", `The output is not JSON: ${text.slice(0, 200)}`);
  }
}

/** A command's own clock stands still while the user is asked; this one, for tools and the model, does not. */
async function within<T>(
  { timeoutMs }: Work,
  stop: AbortSignal,
  job: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const clock = new AbortController();
  const late = () =>
    new SkilltabError("timeout", `The step was stopped at its time limit of ${Number(timeoutMs) / 1000} s.`);
  const timer = timeoutMs && setTimeout(() => clock.abort(late()), timeoutMs);
  const signal = AbortSignal.any([stop, clock.signal]);
  return abortable(job(signal), signal).finally(() => clearTimeout(timer));
}

/** Finds what the steps of one run name. */
export class Actions {
  readonly #stage: Stage;
  readonly #skills: Skill[];
  readonly #home: Skill | undefined;
  readonly #tools: CallableSpec[];

  private constructor(stage: Stage, skills: Skill[], tools: CallableSpec[], home: string | undefined) {
    this.#stage = stage;
    this.#skills = skills;
    this.#tools = [...tools, NOTIFY];
    this.#home = skills.find(({ name }) => name === home);
  }

  static async open(
    stage: Stage,
    works: Work[],
    home: string | undefined,
    signal: AbortSignal,
  ): Promise<Actions> {
    // Listing tools connects to the MCP servers.
    const tools = works.some(({ kind }) => kind === "tool") ? await stage.registry.list(signal) : [];
    return new Actions(stage, await stage.library.list(), tools, home);
  }

  /** Throws if there is no such thing. */
  of(work: Work): Action {
    const action = this.#plain(work);
    if (!work.parse) return action;
    const read = (value: unknown) => {
      if (typeof value !== "string") return value;
      return work.parse === "json" ? jsonIn(value) : value.split(/\r?\n/).filter((line) => line.trim());
    };
    return {
      ...action,
      outputSchema: work.parse === "lines" ? { type: "array", items: STRING } : undefined,
      prepare(resolve) {
        const { input, perform } = action.prepare(resolve);
        return { input, perform: (performance) => perform(performance).then(read) };
      },
    };
  }

  #plain(work: Work): Action {
    if (work.kind === "run") return this.#command(work);
    if (work.kind === "tool") return this.#tool(work);
    return work.kind === "skill" ? this.#skill(work) : this.#prompt(work);
  }

  #enabled(skill: Skill): Skill {
    if (!skill.disabled) return skill;
    throw new SkilltabError("skill-disabled", `The skill ${skill.name} is switched off.`);
  }

  #noSkill(name: string): never {
    const names = new Set(this.#skills.flatMap((skill) => [skill, ...typedOf(skill)]).map((it) => it.name));
    const likely = [...names].sort((a, b) => Number(b[0] === name[0]) - Number(a[0] === name[0]));
    throw new SkilltabError("no-such-skill", `There is no skill "${name}". There are: ${someNames(likely)}.`);
  }

  #command({ target, skill: named, stdin, timeoutMs }: Work): Action {
    const active =
      named === undefined
        ? this.#home
        : (this.#skills.find(({ name }) => name === named) ?? this.#noSkill(named));
    const skill = active && this.#enabled(active).name;
    const lineOf = compileCommand(target);
    return {
      outputSchema: STRING,
      prepare: (resolve) => {
        const line = lineOf((reference) => textAt(reference, resolve));
        const text = typeof stdin === "string" ? fillText(stdin, resolve) : textOf(fill(stdin, resolve));
        const perform = async ({ signal, onLog }: Performance) => {
          const result = await this.#stage.exec(line, { skill, stdin: text, timeoutMs, signal });
          onLog(result.exitCode === 0 ? result.stderr : result.stdout + result.stderr);
          if (result.exitCode !== 0) throw failureOf(result);
          return result.stdout.replace(/\n$/, "");
        };
        return { input: line, perform };
      },
    };
  }

  #skill(work: Work): Action {
    const { target, timeoutMs } = work;
    const home = this.#home;
    const all = this.#skills.flatMap(typedOf);
    const ownPack = all.filter(({ skill }) => skill.digest === home?.digest);
    const skill = this.#skills.find(({ name }) => name === target);
    // The library may have renamed a pack's skill, and its workflows still mean that one.
    const own = ownPack.find(
      ({ name, isMain, skill }) => name === target || (isMain && skill.frontMatter.name === target),
    );
    const matches = all.filter(
      (it) =>
        `${it.skill.name}/${it.name}` === target || (it.name === target && (!skill || it.skill === skill)),
    );
    if (!own && matches.length > 1) {
      const names = matches.map(({ skill, name }) => `${skill.name}/${name}`);
      throw new SkilltabError(
        "ambiguous-skill",
        `Several skills have "${target}". Write one of: ${someNames(names)}.`,
      );
    }
    const typed = own ?? matches[0];
    if (!typed) return this.#prompt(work, this.#enabled(skill ?? this.#noSkill(target)));
    this.#enabled(typed.skill);
    return {
      inputSchema: typed.inputSchema,
      outputSchema: typed.outputSchema,
      prepare: (resolve) => {
        const input = fill(work.input ?? {}, resolve);
        const perform = ({ signal, onLog }: Performance) =>
          callTyped(this.#stage, typed, input, {
            signal,
            timeoutMs,
            onExit: ({ stderr }: ExecResult) => onLog(stderr),
          });
        return { input, perform };
      },
    };
  }

  #tool(work: Work): Action {
    const { registry, conversationId, writeFiles } = this.#stage;
    const spec = this.#tools.find(({ name }) => name === work.target);
    if (!spec) {
      const names = someNames(this.#tools.map(({ name }) => name));
      throw new SkilltabError(
        "no-such-tool",
        `There is no tool "${work.target}". Within reach are: ${names}.`,
      );
    }
    // A pack's workflow is that pack's code, and has no more rights than its scripts.
    const home = this.#home;
    const principal: Principal = home
      ? { kind: "skill", id: home.id, digest: home.digest, name: home.name }
      : { kind: "conversation", id: conversationId };
    const call = async (input: unknown, signal: AbortSignal) => {
      if (spec === NOTIFY) return notify(input);
      const { value, text, isError, files } = await registry.call(spec.name, input, { principal, signal });
      if (isError) throw new SkilltabError("tool-failed", text);
      if (files.length > 0) await writeFiles(files);
      return JSON.parse(JSON.stringify(value ?? null));
    };
    return {
      inputSchema: spec.inputSchema,
      outputSchema: spec.outputSchema,
      prepare(resolve) {
        const input = fill(work.input ?? {}, resolve);
        return { input, perform: ({ signal }) => within(work, signal, (signal) => call(input, signal)) };
      },
    };
  }

  /** One reply of the model, with no tools: to the step's prompt, or to a skill's instructions. */
  #prompt(work: Work, skill?: Skill): Action {
    const { library, useModel } = this.#stage;
    const { inputSchema, outputSchema } = signatureOf(skill?.frontMatter ?? {});
    const wantsJson = outputSchema !== undefined && outputSchema.type !== "string";
    const declared = skill?.frontMatter.parameters ? inputSchema : undefined;
    const ask = async (request: string, signal: AbortSignal) => {
      const system = [
        skill && (await library.body(skill.name)),
        "This is one step of an automatic workflow. Reply with the result alone.",
        wantsJson && `Write it as JSON that fits this schema: ${JSON.stringify(outputSchema)}`,
      ];
      const reply = await useModel(
        (model) => replyOf(model, system.filter(Boolean).join("\n\n"), request, signal),
        signal,
      );
      return conform(wantsJson ? jsonIn(reply) : reply, outputSchema, "result", work.target);
    };
    return {
      inputSchema: declared,
      outputSchema: outputSchema ?? STRING,
      ...(skill?.files.some(interpreterByEnding) && {
        warning: `The model follows ${skill.name} here without running its scripts. To run one, add "run:" to the step.`,
      }),
      prepare(resolve) {
        const given = conform(fill(work.input ?? (declared && {}), resolve), declared, "input", work.target);
        const request =
          [!skill && fillText(work.target, resolve), textOf(given)].filter(Boolean).join("\n\n") || "Begin.";
        return {
          input: skill ? given : request,
          perform: ({ signal }) => within(work, signal, (signal) => ask(request, signal)),
        };
      },
    };
  }
}

async function replyOf(model: Model, system: string, text: string, signal: AbortSignal): Promise<string> {
  let reply = "";
  const prompt = [
    { role: "system" as const, content: system },
    { role: "user" as const, content: [{ type: "text" as const, text }] },
  ];
  for await (const part of model.stream({ prompt, tools: [], signal })) {
    if (part.type === "text") reply += part.text;
    if (part.type === "finish" && (part.reason === "length" || part.reason === "content-filter")) {
      throw new SkilltabError("reply-cut", `The model's reply was cut short (${part.reason}).`);
    }
  }
  if (!reply.trim()) throw new SkilltabError("empty-reply", "The model gave an empty reply.");
  return reply.trim();
}
