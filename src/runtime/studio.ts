import { DraftShelf } from "../authoring/drafts.ts";
import { type EvalBench, evalReport, runEval } from "../authoring/evals.ts";
import { exportSkill } from "../authoring/export.ts";
import { lintInWorker } from "../authoring/lint-worker.ts";
import { findOverlap } from "../authoring/overlap.ts";
import { runSmokeCase } from "../authoring/smoke.ts";
import type { SmokeCase, Studio, TriggerCase } from "../authoring/studio-types.ts";
import { parseTests, TEST_FILES, type TestKind, validCases } from "../authoring/test-files.ts";
import { runCases } from "../authoring/trial.ts";
import { judgeTrigger, modelsChoice, rankersChoice, triggerReport } from "../authoring/triggers.ts";
import { during } from "../core/abort.ts";
import type { Skill } from "../core/skill.ts";
import { safeName } from "../skills/names.ts";
import { filesOf, startDraft } from "./draft-sources.ts";
import { scratchOf } from "./scratch.ts";
import type { Services } from "./services.ts";
import { installedSkill } from "./skills.ts";

export function studioOf(services: Services): Studio {
  const { store, library, limits, skills, lifetime } = services;
  const lint = lintInWorker(lifetime);
  const shelf = new DraftShelf({ store, library, limits, lint });
  const inScratch = scratchOf(services);

  const testsOf = async <Kind extends TestKind>(name: string, kind: Kind, given?: unknown) => {
    const skill = await installedSkill(library, name);
    const cases = given
      ? validCases(kind, given)
      : parseTests(kind, await (await library.read(name, TEST_FILES[kind]))?.text());
    return { skill, cases };
  };
  const askRanker = async (skill: Skill, query: string) => {
    const offered = new Set(
      (await library.list()).flatMap(({ name, modelInvocable }) => (modelInvocable ? name : [])),
    );
    return rankersChoice(
      skill,
      query,
      (await skills.rank(query)).filter(({ name }) => offered.has(name)),
    );
  };

  return {
    drafts: {
      create: async (source) => shelf.create(...(await startDraft(services, source))),
      open: (id) => shelf.open(id),
      list: () => shelf.list(),
      remove: (id) => shelf.remove(id),
      onChange: (listener) => shelf.onChange(listener),
    },
    lint: async (name, options = {}) =>
      lint(await filesOf(services, await installedSkill(library, name)), undefined, options, limits),
    overlap: async (name) =>
      findOverlap(await installedSkill(library, name), await library.list(), skills.rank),
    async triggers(name, options = {}) {
      const signal = during(lifetime, options.signal);
      const { skill, cases } = await testsOf(name, "triggers", options.cases);
      const choose = (query: string) =>
        options.against === "model"
          ? inScratch((scratch) => modelsChoice(skill, query, scratch, signal), { dryRun: true })
          : askRanker(skill, query);
      const run = (trigger: TriggerCase) => judgeTrigger(name, trigger, choose(trigger.query));
      return triggerReport(await runCases(cases, run, { ...options, signal }));
    },
    async smoke(name, options = {}) {
      const signal = during(lifetime, options.signal);
      const { cases } = await testsOf(name, "smoke", options.cases);
      const run = (smoke: SmokeCase) => inScratch((scratch) => runSmokeCase(name, smoke, scratch, signal));
      const results = await runCases(cases, run, { ...options, signal });
      return { passed: results.every(({ passed }) => passed), results };
    },
    async evals(name, options = {}) {
      const signal = during(lifetime, options.signal);
      const { skill, cases } = await testsOf(name, "evals");
      const bench: EvalBench = {
        inScratch,
        signal,
        read: (path) => library.read(name, path, signal),
        withModel: (job) => services.model.use(job, signal),
      };
      return evalReport(
        await runCases(cases, (item, index) => runEval(skill, item, index, bench), { ...options, signal }),
      );
    },
    async export(name, format) {
      const skill = await installedSkill(library, name);
      // The library may have added a suffix, and other clients want the folder to match the front matter.
      const declared = safeName(String(skill.frontMatter.name ?? ""));
      return exportSkill(declared || name, await filesOf(services, skill), format);
    },
  };
}
