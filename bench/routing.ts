/**
 * How well and how fast skills are ranked. See docs/harness.md for the data, named by SKILLTAB_CORPUS,
 * SKILLTAB_TOOLE and SKILLTAB_EMBEDDINGS. Rates are those of the queries kept aside from tuning.
 */
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import MiniSearch from "minisearch";
import { withoutExclusions } from "../src/routing/exclusions.ts";
import { rankShards } from "../src/routing/rank.ts";
import { type Ability, buildShard } from "../src/routing/shard.ts";
import { contendersOf } from "../src/routing/verdict.ts";
import { serveSite } from "../tests/support/site.ts";
import { alternate, type Bench, inPage, openBlank, startAgent, withProfile } from "./harness.ts";
import {
  isKeptAside,
  type Query,
  type RoutingSet,
  readCollection,
  readSkill,
  readToolE,
  skillsUnder,
} from "./routing/data.ts";

const COLLECTIONS = ["daymade+claude-code-skills", "alirezarezvani+claude-skills"];
const AGAINST = "default MiniSearch";
const json = JSON.stringify;

type Outcome = Query & { names: string[] };

function miniSearchOf(abilities: Ability[]): (query: string) => string[] {
  const index = new MiniSearch<Ability>({ fields: ["name", "description"], idField: "name" });
  index.addAll(abilities);
  return (query) => index.search(query).map(({ id }) => id);
}

/** As the library indexes its skills. */
const shardsOf = (abilities: Ability[]) => [
  buildShard(abilities.map((it) => ({ ...it, description: withoutExclusions(it.description) }))),
];

function lexicalOf(abilities: Ability[]): (query: string) => string[] {
  const shards = shardsOf(abilities);
  return (query) => rankShards(shards, query).map(({ name }) => name);
}

function contendersFor(abilities: Ability[]): (query: string) => string[] {
  const shards = shardsOf(abilities);
  return (query) => contendersOf(rankShards(shards, query), query);
}

function outcomesOf(sets: RoutingSet[], rankerOf: typeof lexicalOf): Outcome[] {
  return sets.flatMap(({ abilities, queries }) => {
    const rank = rankerOf(abilities);
    return queries.filter(isKeptAside).map((query) => ({ ...query, names: rank(query.text) }));
  });
}

function reportRates({ report }: Bench, title: string, ours: Outcome[], sets: RoutingSet[]): void {
  const theirs = outcomesOf(sets, miniSearchOf);
  for (const top of [1, 5]) {
    const rate = (all: Outcome[]) =>
      (100 * all.filter(({ names, wanted }) => names.slice(0, top).includes(wanted)).length) / all.length;
    const name = `${title}: in the top ${top}, of ${ours.length}`;
    report({ name, ours: rate(ours), theirs: rate(theirs), against: AGAINST, unit: "%" });
  }
}

function noteWinners(sets: RoutingSet[]): void {
  const isClear = ({ names }: Outcome) => names.length === 1;
  const isWanted = ({ names, wanted }: Outcome) => names[0] === wanted;
  const clear = outcomesOf(sets, contendersFor).filter(isClear);
  const misses = outcomesOf(
    sets.map((set) => ({ ...set, queries: set.nearMisses })),
    contendersFor,
  );
  console.error(
    `${clear.length} had a clear winner, ${clear.filter(isWanted).length} the right one.`,
    `${misses.filter(isClear).filter(isWanted).length} of ${misses.length} near misses loaded the skill that they must not.`,
  );
}

/** The given abilities as skills of the built library. */
const installing = (abilities: Ability[]): string => `
  const files = ${json(abilities)}.map(({ name, description, body = "" }, index) =>
    ["s" + index + "/SKILL.md", "---\\n" + JSON.stringify({ name, description }) + "\\n---\\n" + body]);
  const { installed } = await agent.skills.install(Object.fromEntries(files));`;

async function withEmbeddings(
  bench: Bench,
  { abilities, queries }: RoutingSet,
  model: string,
): Promise<Outcome[]> {
  const host = await serveSite(dirname(model));
  const asked = queries.filter(isKeptAside);
  const ranked = await withProfile(async (profile) =>
    inPage<string[][]>(
      await openBlank(profile, bench.site),
      `${startAgent(bench.site)} ${installing(abilities)}
      const given = new Map(installed.map(({ name, frontMatter }) => [name, frontMatter.name]));
      await agent.skills.setEmbeddings({ source: ${json(host.url + basename(model))} });
      const ranked = [];
      for (const text of ${json(asked.map(({ text }) => text))}) {
        let best;
        // On a busy machine, ranking may not wait for the query's vector.
        for (let tries = 0; !best || best.some(({ similarity }) => similarity === undefined); tries++) {
          if (tries === 5) throw new Error("Ranked by words alone.");
          best = (await agent.skills.rank(text)).slice(0, 5);
        }
        ranked.push(best.map(({ name }) => given.get(name)));
      }
      return ranked;`,
    ),
  ).finally(() => host.close());
  return asked.map((query, index) => ({ ...query, names: ranked[index] ?? [] }));
}

async function speed(bench: Bench, corpus: string, queries: string[]): Promise<void> {
  const abilities = skillsUnder(corpus)
    .slice(0, 2000)
    .map(readSkill)
    .map((skill, index) => ({ ...skill, name: `${skill.name}-${index}` }));
  const timed = (rank: (query: string) => unknown) => () => {
    const start = performance.now();
    for (const query of queries) rank(query);
    return (performance.now() - start) / queries.length;
  };
  const [ours, theirs] = await alternate(5, timed(lexicalOf(abilities)), timed(miniSearchOf(abilities)));
  bench.report({
    name: `A query over ${abilities.length} skills`,
    ours,
    theirs,
    against: AGAINST,
    target: { atMost: 1 },
  });

  const firstRanking = `
    await agent.ready;
    let longest = 0;
    new PerformanceObserver((list) => { for (const { duration } of list.getEntries()) longest = Math.max(longest, duration); })
      .observe({ type: "longtask" });
    const start = performance.now();
    await agent.skills.rank("merge these PDF files");
    const ms = performance.now() - start;
    await new Promise((resolve) => setTimeout(resolve, 100));
    return { ms, longest };`;
  await withProfile(async (profile) => {
    const page = await openBlank(profile, bench.site);
    const start = startAgent(bench.site, json({ storage: "routing" }));
    await inPage(page, `${start} ${installing(abilities)}`);
    const first = await inPage<{ ms: number; longest: number }>(page, firstRanking);
    await page.reload();
    const again = await inPage<typeof first>(page, start + firstRanking);
    bench.report({
      name: "First ranking after a reload",
      ours: again.ms,
      theirs: first.ms,
      against: "indexing them",
    });
    const ours = Math.max(first.longest, again.longest);
    bench.report({
      name: "Longest task over 50 ms, in both",
      ours,
      theirs: 50,
      against: "the limit",
      target: { atMost: 1 },
    });
  });
}

export default async function routing(bench: Bench): Promise<void> {
  const { SKILLTAB_CORPUS: corpus = "", SKILLTAB_TOOLE: toolE, SKILLTAB_EMBEDDINGS: model } = process.env;
  if (COLLECTIONS.every((name) => existsSync(join(corpus, name)))) {
    const sets = COLLECTIONS.map((name) => readCollection(join(corpus, name)));
    reportRates(bench, "Skills' own prompts", outcomesOf(sets, lexicalOf), sets);
    noteWinners(sets);
    await speed(
      bench,
      corpus,
      sets.flatMap(({ queries }) => queries.map(({ text }) => text)),
    );
  } else
    console.error(`Skipped: SKILLTAB_CORPUS must name a folder that holds ${COLLECTIONS.join(" and ")}.`);
  if (!toolE)
    return console.error("Skipped: SKILLTAB_TOOLE must name a folder with tools.json and queries.jsonl.");
  const set = readToolE(toolE);
  reportRates(bench, "ToolE", outcomesOf([set], lexicalOf), [set]);
  if (!model) return console.error("Skipped: SKILLTAB_EMBEDDINGS must name an embedding model's GGUF file.");
  reportRates(bench, "ToolE with embeddings", await withEmbeddings(bench, set, model), [set]);
}
