/** Work for the starter skills, on inputs of any size. */
export interface Job {
  skill: string;
  /** The script, then its arguments. The input's name is `file`. */
  words: string[];
  file: string;
  /** What `sizes` count. */
  unit: string;
  sizes: [small: number, large: number];
  make(size: number): string;
}

const lines = (count: number, line: (n: number) => string): string =>
  `${Array.from({ length: count }, (_, n) => line(n)).join("\n")}\n`;
const pick = (choices: string[], n: number) => choices[(n * 7919) % choices.length] as string;

const table = (size: number): string =>
  `Ticket;Opened;Team;Hours\n${lines(size, (n) => `T${n};${13 + (n % 15)}.0${1 + (n % 9)}.2026;${pick(["Web", "Data", "Help desk"], n)};${(n * 31) % 97},5`)}`;
const SAID = [
  "The build for step # is still slow on my machine.",
  "I'll look at report # by Friday.",
  "We decided to keep option #.",
  "Who owns the follow-up for item #?",
  "That matches what the last # customers told us.",
];
const transcript = (size: number): string =>
  lines(size, (n) => `Speaker ${"ABC"[n % 3]}: ${pick(SAID, n).replace("#", String(n))}`);
const source = (size: number): string =>
  lines(
    size,
    (n) => `export function price${n}(cart) { if (cart.size == ${n}) return 0; return cart.total * ${n}; }`,
  );

export const JOBS: Job[] = [
  {
    skill: "csv-clean",
    words: ["scripts/clean.py", "in.csv"],
    file: "in.csv",
    unit: "rows",
    sizes: [200, 100_000],
    make: table,
  },
  {
    skill: "meeting-notes",
    words: ["scripts/notes.py", "in.txt"],
    file: "in.txt",
    unit: "lines",
    sizes: [200, 20_000],
    make: transcript,
  },
  {
    skill: "frontend-code-review",
    words: ["scripts/audit.js", "--dir", "in.js", "--output", "review.json"],
    file: "in.js",
    unit: "functions",
    sizes: [20, 2000],
    make: source,
  },
];

export const skillFiles = (count: number): Record<string, string> =>
  Object.fromEntries(
    Array.from({ length: count }, (_, n) => [
      [
        `job-${n}/SKILL.md`,
        `---\nname: job-${n}\ndescription: Does job ${n}.\n---\n${transcript(60 + (n % 40))}`,
      ],
      [`job-${n}/scripts/run.js`, source(20 + (n % 60))],
    ]).flat(),
  );
