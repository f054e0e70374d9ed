import { type Result, TASKS } from "./task.ts";

const PARTS = {
  all: () => true,
  tuning: (aside: boolean) => !aside,
  "kept aside": (aside: boolean) => aside,
};

export function report(results: readonly Result[]): string {
  const lines = [
    "| Model | Client | Tasks | Finished | Calls, when finished | Prefilled, cold | Prefilled, warm | Prompts, summed |",
    "|---|---|---|---|---|---|---|---|",
  ];
  const mean = (of: Result[], key: "calls" | "coldTokens" | "warmTokens" | "promptTokens", digits = 0) =>
    of.length > 0 ? (of.reduce((total, result) => total + result[key], 0) / of.length).toFixed(digits) : "-";
  for (const run of new Set(results.map(({ model, client }) => `${model} | ${client}`))) {
    for (const [part, holds] of Object.entries(PARTS)) {
      const ids = TASKS.filter(({ keptAside }) => holds(keptAside)).map(({ id }) => id);
      const rows = results.filter(
        ({ model, client, id }) => `${model} | ${client}` === run && ids.includes(id),
      );
      const finished = rows.filter((row) => row.finished);
      if (rows.length === 0) continue;
      const rate = `${finished.length} of ${rows.length} (${Math.round((100 * finished.length) / rows.length)}%)`;
      const tokens = (["coldTokens", "warmTokens", "promptTokens"] as const).map((key) => mean(rows, key));
      lines.push(`| ${[run, part, rate, mean(finished, "calls", 2), ...tokens].join(" | ")} |`);
    }
  }
  return lines.join("\n");
}
