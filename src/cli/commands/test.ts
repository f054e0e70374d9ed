import type {
  EvalReport,
  EvalRun,
  Overlap,
  SmokeReport,
  TriggerReport,
} from "../../authoring/studio-types.ts";
import type { Agent, ModelConfig } from "../../index.ts";
import { SESSION_HELP, SESSION_OPTIONS, withSession } from "../authoring/session.ts";
import { defineCommand, EXIT, usageError } from "../command.ts";

const SHOWN_OUTPUT_LINES = 10;

interface Tested {
  name: string;
  /** A test file is malformed. */
  errors: string[];
  smoke?: SmokeReport;
  triggers?: TriggerReport;
  evals?: EvalReport;
  overlap?: Overlap[];
}

async function testInPage(
  agent: Agent,
  { name, hasModel }: { name: string; hasModel: boolean },
): Promise<Tested> {
  const studio = await agent.studio();
  const errors: string[] = [];
  const note = (error: Error) => void errors.push(error.message);
  return {
    name,
    errors,
    smoke: await studio.smoke(name).catch(note),
    triggers: await studio.triggers(name, { against: hasModel ? "model" : "ranker" }).catch(note),
    evals: hasModel ? await studio.evals(name).catch(note) : undefined,
    overlap: await studio.overlap(name).catch(note),
  };
}

const percent = (rate?: number) => (rate === undefined ? "none" : `${Math.round(rate * 100)}%`);
const tail = (text: string) =>
  text
    .split("\n")
    .filter(Boolean)
    .slice(-SHOWN_OUTPUT_LINES)
    .map((line) => `| ${line}`);
const gradesOf = ({ error, grades }: EvalRun) =>
  error ? "failed" : `${grades.filter(({ passed }) => passed).length} of ${grades.length}`;

interface Row {
  mark: "ok" | "FAIL" | "ERROR" | "note";
  title: string;
  /** Shown unless it is ok. */
  details: string[];
}

function rowsOf({ errors, smoke, triggers, evals, overlap = [] }: Tested): Row[] {
  const rows: Row[] = [];
  const add = (mark: Row["mark"], title: string, ...details: string[]) => rows.push({ mark, title, details });
  for (const error of errors) add("ERROR", error);
  for (const { name, command, passed, failures, stdout, stderr } of smoke?.results ?? [])
    add(passed ? "ok" : "FAIL", name, `$ ${command}`, ...failures, ...tail(stdout), ...tail(stderr));
  for (const { query, outcome, reason } of triggers?.results ?? []) {
    const mark = ({ hit: "ok", quiet: "ok", miss: "FAIL", "false-alarm": "FAIL", error: "ERROR" } as const)[
      outcome
    ];
    add(mark, `${outcome}: ${query}`, reason);
  }
  if (triggers?.results.length)
    add("note", `Hits ${percent(triggers.hitRate)}, false alarms ${percent(triggers.falseAlarmRate)}`);
  for (const { id, withSkill, withoutSkill } of evals?.results ?? []) {
    const failures = withSkill.grades.flatMap(({ passed, assertion, evidence }) =>
      passed ? [] : `${assertion}: ${evidence}`,
    );
    const causes = new Set([withSkill.error ?? [], withoutSkill.error ?? []].flat());
    const mark = causes.size > 0 ? "ERROR" : failures.length > 0 ? "FAIL" : "ok";
    add(
      mark,
      `eval ${id}: with the skill ${gradesOf(withSkill)}, without it ${gradesOf(withoutSkill)}`,
      ...causes,
      ...failures,
    );
  }
  for (const { skill, words, exclusion } of overlap)
    add("note", `Competes with ${skill} on: ${words.join(", ")}`, `You could add: ${exclusion}`);
  return rows;
}

function modelOf(model?: string, baseURL?: string): ModelConfig | undefined {
  if (model && baseURL)
    return { provider: "openai-compatible", model, baseURL, apiKey: process.env.SKILLTAB_API_KEY };
  if (model || baseURL) throw usageError("Give both --model and --base-url.");
  return undefined;
}

export default defineCommand({
  help: `Usage: skilltab test [skills...] [options]

Runs each skill's evals/smoke.json in the sandbox of a headless browser, and its evals/triggers.json against the
ranker. Exits with 1 if a test fails or there is none.

  skills              Folders or archives; by default this folder. All their skills compete for the requests.
  --model <id>        Put the triggers to this model, and run evals/evals.json with and without the skill
  --base-url <url>    The model's OpenAI-compatible endpoint, which must allow CORS. The key is SKILLTAB_API_KEY.
${SESSION_HELP}`,
  options: { ...SESSION_OPTIONS, model: { type: "string" }, "base-url": { type: "string" } },
  run({ args, options, output, signal }) {
    const model = modelOf(options.model, options["base-url"]);
    const sources = args.length > 0 ? args : ["."];
    return withSession(
      { sources, options, model, output, signal },
      async ({ skills: names, diagnostics, call }) => {
        const skills: Tested[] = [];
        for (const name of names) {
          output.progress(`Testing ${name}`);
          skills.push(await call(testInPage, { name, hasModel: model !== undefined }));
        }
        const count = (wanted: Row["mark"]) =>
          skills.flatMap(rowsOf).filter(({ mark }) => mark === wanted).length;
        const [passed, failed] = [count("ok"), count("FAIL")];
        const errors = count("ERROR") + diagnostics.filter(({ severity }) => severity === "error").length;
        const ok = passed > 0 && failed + errors === 0;
        const lines = skills.flatMap((skill) => [
          skill.name,
          ...rowsOf(skill).flatMap(({ mark, title, details }) => [
            `  ${mark.padEnd(6)}${title}`,
            ...(mark === "ok" ? [] : details.map((line) => `        ${line}`)),
          ]),
        ]);
        const summary =
          passed + failed + errors === 0
            ? "There are no tests. Write evals/smoke.json or evals/triggers.json."
            : `Passed: ${passed}, failed: ${failed}, errors: ${errors}`;
        output.result({ ok, passed, failed, errors, skills, diagnostics }, [...lines, summary].join("\n"));
        return ok ? EXIT.ok : EXIT.failed;
      },
    );
  },
});
