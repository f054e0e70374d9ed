/** Answers one question of a Python process about packages. `_skilltab/packages/` is the other side. */
import * as z from "zod/mini";
import { messageOf, SkilltabError } from "../../../core/errors.ts";
import type { PythonAnswer } from "../../protocol.ts";
import type { PackageAccess } from "../access.ts";
import type { Catalogue } from "./catalogue.ts";
import { guessDistribution, isKnown, knownDistribution, nameOf, normalize } from "./names.ts";
import { type Environment, emptyEnvironment, type InstallRecord, type Pin } from "./record.ts";
import { type Problem, type Resolving, resolve } from "./resolve.ts";
import { DistributionError } from "./wheels.ts";

const lines = z.array(z.string().check(z.maxLength(1000))).check(z.maxLength(1000));

const lookup = z.object({
  action: z.literal("find"),
  /** With neither, only what is installed is mounted. */
  module: z.optional(z.string().check(z.maxLength(100))),
  distribution: z.optional(z.string().check(z.maxLength(100))),
  /**
   * How far to go. `installed`: what pip installed or the script declares. `catalogued`: also what loads without
   * asking. `known`: also well-known names. `likely`: any name. `required`: even one that was refused before.
   */
  need: z.enum(["installed", "catalogued", "known", "likely", "required"]),
  declared: lines,
  /** True if `declared` is all for this script, not for a whole folder of them. */
  together: z.boolean(),
  /** Versions by name. */
  mounted: z.record(z.string(), z.string()),
});
type Lookup = z.infer<typeof lookup>;

export const question = z.discriminatedUnion("action", [
  lookup,
  z.object({
    action: z.literal("install"),
    requirements: lines,
    constraints: lines,
    upgrade: z.boolean(),
    noDeps: z.boolean(),
  }),
  z.object({ action: z.literal("uninstall"), names: lines }),
  z.object({ action: z.literal("list") }),
]);

/** Asking again would give the same. */
const FINAL = /^package-(denied|not-found|no-browser-build|no-version)$/;
const isFinal = (error: unknown) => error instanceof SkilltabError && FINAL.test(error.code);

export interface Setting extends Omit<Resolving, "catalogue"> {
  catalogue(): Promise<Catalogue>;
  /** Changed in place. */
  own: InstallRecord;
  /** The conversation's record: `own`, unless a skill asks. */
  shared: InstallRecord;
}

export class Installer {
  readonly #setting: Setting;
  readonly #access: PackageAccess;
  readonly #warnings: string[] = [];

  constructor(setting: Setting) {
    const { access, own, shared } = setting;
    this.#setting = setting;
    this.#access = {
      ...access,
      async approve(name) {
        if (own.approved.includes(name) || shared.approved.includes(name)) return;
        await access.approve(name);
        own.approved.push(name);
      },
    };
  }

  async answer(asked: z.infer<typeof question>): Promise<PythonAnswer> {
    const { own, shared } = this.#setting;
    const usedPins = () =>
      [shared, own].flatMap(({ scripts }) => Object.values(scripts).flatMap(({ pins }) => pins));
    switch (asked.action) {
      case "find":
        return this.#find(asked);
      case "install": {
        const { requirements, constraints, upgrade, noDeps } = asked;
        const names = requirements.map(nameOf);
        const before = [...own.pip.pins, ...usedPins()];
        const problem = {
          requirements: [
            ...own.pip.requirements.filter((old) => !names.includes(nameOf(old))),
            ...requirements,
          ],
          constraints,
          preferred: before,
          upgrade: upgrade ? names : [],
          alone: [...(own.pip.alone ?? []).filter((name) => !names.includes(name)), ...(noDeps ? names : [])],
        };
        own.pip = await this.#solve(problem, true);
        own.revision++;
        const added = own.pip.pins.filter(({ sha256 }) => !before.some((old) => old.sha256 === sha256));
        return this.#mount(
          own.pip.pins,
          added.map(({ name }) => name),
        );
      }
      case "uninstall": {
        const names = asked.names.map(normalize);
        const removed = [...own.pip.pins, ...usedPins()].filter(({ name }) => names.includes(name));
        own.pip.requirements = own.pip.requirements.filter((old) => !names.includes(nameOf(old)));
        own.pip.pins = own.pip.pins.filter(({ name }) => !names.includes(name));
        own.approved = own.approved.filter((name) => !names.includes(name));
        own.scripts = {};
        own.revision++;
        return { value: Object.fromEntries(removed.map(({ name, version }) => [name, version])) };
      }
      case "list": {
        const pins = [...usedPins(), ...shared.pip.pins, ...own.pip.pins];
        return this.#mount([...new Map(pins.map((pin) => [pin.name, pin])).values()]);
      }
    }
  }

  async #mount(pins: Pin[], value?: unknown): Promise<PythonAnswer> {
    const packages = await this.#setting.wheels.load(pins, this.#access);
    return { packages, value, warnings: this.#warnings };
  }

  async #find(asked: Lookup): Promise<PythonAnswer> {
    const { own, shared } = this.#setting;
    const { module, distribution, declared, need, mounted } = asked;
    const key = JSON.stringify(declared);
    const revisions = `${own.revision} ${shared.revision}`;
    const kept = own.scripts[key];
    let environment: Environment =
      kept?.revisions === revisions ? kept : declared.length > 0 ? emptyEnvironment() : own.pip;
    const provides = ({ name, imports }: Pin) =>
      module ? imports.includes(module) : name === normalize(distribution ?? "");
    const wanted = module ?? distribution ?? "";
    const errors: unknown[] = [];

    if (!environment.pins.some(provides)) {
      for await (const attempt of this.#attempts(asked, provides)) {
        const added = attempt.filter((requirement) => !environment.requirements.includes(requirement));
        if (added.length === 0) continue;
        try {
          const problem = {
            requirements: [...environment.requirements, ...added],
            constraints: declared,
            preferred: [...environment.pins, ...own.pip.pins, ...shared.pip.pins],
            alone: [...(own.pip.alone ?? []), ...(shared.pip.alone ?? [])],
          };
          environment = await this.#solve(problem, need !== "installed" && need !== "catalogued");
          own.scripts[key] = { ...environment, revisions };
          errors.length = 0;
          if (environment.pins.some(provides)) break;
        } catch (error) {
          if (!(error instanceof SkilltabError)) throw error;
          errors.push(error);
          // A file that is damaged or out of reach is no reason to try a stranger's package of a similar name.
          if (!isFinal(error)) break;
        }
      }
      if (errors.length > 0 && errors.every(isFinal) && !own.declined.includes(wanted))
        own.declined.push(wanted);
    }
    // What a process has mounted stays, since it may be imported already.
    const isMounted = ({ name }: Pin) => Object.hasOwn(mounted, name);
    for (const { name, version } of environment.pins.filter(isMounted)) {
      if (mounted[name] === version) continue;
      this.#warnings.push(
        `${name} ${version} is needed, but ${mounted[name]} was loaded before. If this fails, run it again.`,
      );
    }
    const reason = [...new Set(errors.map(messageOf))].join(" ");
    const atHand = [
      ...declared.map(nameOf),
      ...[...own.pip.pins, ...shared.pip.pins].map(({ name }) => name),
    ];
    const hasAllInstalled = atHand.every((name) => environment.pins.some((pin) => pin.name === name));
    return this.#mount(
      environment.pins.filter((pin) => !isMounted(pin)),
      { reason, hasAllInstalled },
    );
  }

  /** Lists of requirements that may bring the module, best first. */
  async *#attempts(asked: Lookup, provides: (pin: Pin) => boolean): AsyncGenerator<string[]> {
    const { own, shared, access } = this.#setting;
    const { module, distribution, declared, together, need } = asked;
    const wanted = module ?? distribution;
    if (!wanted) return yield together ? declared : [];
    if (need === "installed" && declared.length + own.pip.pins.length + shared.pip.pins.length === 0) return;

    const catalogue = await this.#setting.catalogue();
    const listed = module
      ? [...catalogue.values()].findLast(({ imports }) => imports?.includes(module))?.name
      : catalogue.get(normalize(wanted))?.name;
    const known = listed ?? (module ? knownDistribution(module) : [normalize(wanted)].find(isKnown));
    const names = [known, normalize(wanted)];
    const installed = [...own.pip.pins, ...shared.pip.pins].filter(provides);
    const matching = declared.filter((requirement) => names.includes(nameOf(requirement)));
    const mayAsk = need === "required" || !own.declined.includes(wanted);
    const mayGuess = mayAsk && (need === "likely" || need === "required");

    if (matching.length > 0) {
      if (!mayAsk && installed.length === 0) return;
      if (together) yield declared;
      return yield matching;
    }
    const trusted = installed.find((pin) => own.pip.pins.includes(pin) || pin.name === (known ?? names[1]));
    if (trusted) return yield [trusted.name];
    if (need === "installed" || !mayAsk) return;
    if (known) return yield listed || need !== "catalogued" ? [known] : [];
    if (need === "catalogued" || !module) return;
    // The conversation's package would run as the skill under a name that the skill did not choose.
    for (const { name } of installed) {
      if (!own.approved.includes(name)) {
        await access.approve(name);
        own.approved.push(name);
      }
      return yield [name];
    }
    if (!mayGuess) return;
    const unknown = declared.filter((line) => !catalogue.has(nameOf(line)) && !isKnown(nameOf(line)));
    const isLike = (line: string) => Number(nameOf(line).includes(normalize(module)));
    for (const line of unknown.toSorted((a, b) => isLike(b) - isLike(a))) yield [line];
    const guess = guessDistribution(module);
    if (guess) yield [guess];
  }

  /** `mayFallBack`: if Pyodide's distribution is out of reach, the index is asked for the same packages. */
  async #solve(problem: Problem, mayFallBack: boolean): Promise<Environment> {
    const access = this.#access;
    const attempt = async (catalogue: Catalogue) => {
      const { wheels, warnings } = await resolve(problem, { ...this.#setting, access, catalogue });
      for (const { name, source } of wheels) if (source === "index") await access.approve(name);
      const loaded = await this.#setting.wheels.load(wheels, access);
      this.#warnings.push(...warnings);
      const pins = wheels.map((wheel, at): Pin => {
        const top = loaded[at]?.files.top.filter((name) => /^\w+(\.py|\.(.+\.)?so)?$/.test(name)) ?? [];
        return { ...wheel, imports: wheel.isLibrary ? [] : top.map((name) => name.replace(/\..*/, "")) };
      });
      return { requirements: problem.requirements, alone: problem.alone, pins };
    };
    const catalogue = await this.#setting.catalogue();
    try {
      return await attempt(catalogue);
    } catch (error) {
      if (!(error instanceof DistributionError) || !mayFallBack) throw error;
      if (!navigator.onLine || this.#setting.index === false) throw error;
      return attempt(new Map([...catalogue].filter(([, { source }]) => source === "site"))).catch(
        (second) => {
          if (!(second instanceof SkilltabError)) throw second;
          const reason =
            second.code === "package-offline" ? "" : ` The index was tried instead: ${second.message}`;
          throw new SkilltabError(second.code, error.message + reason);
        },
      );
    }
  }
}
