/** Command lines at ten times the usual size, against bash with the GNU tools, Python and Node. */
import { execFileSync } from "node:child_process";
import {
  type Bench,
  inPage,
  nativePython,
  openBlank,
  startAgent,
  withFolder,
  withProfile,
} from "./harness.ts";

const MAKE_LARGE = `python3 -c "open('large.csv', 'w').writelines(
  f'{i * 7919 % 1000003},region{i % 97},some text of row {i} to fill the line up,{i % 1000}.5\\n' for i in range(1600000))"`;
const MAKE_MANY = `mkdir many && python3 -c "for i in range(10000): open(f'many/f{i}.txt', 'w').write(f'row {i}\\n' * 20)"`;

/** Each leaves no file behind, so that the time of saving is not counted, and prints what shows its result. */
const CASES: [subject: string, prepare: string, lines: Record<string, string>][] = [
  [
    "100 MB",
    MAKE_LARGE,
    {
      "`cat | wc -l`": "cat large.csv | wc -l",
      "`head`": "head -n 5 large.csv",
      "`grep -c`": "grep -c region42, large.csv",
      "`sed s`": "sed s/region/R/ large.csv | tail -n 1",
      "`awk` sums": `awk -F, '{ sums[$2] += $4 } END { print sums["region1"] }' large.csv`,
      "`sort`": "sort large.csv | tail -n 1",
      "`cp`": "cp large.csv copy && wc -c copy && rm copy",
      "Python reads lines and writes them": `python3 -c "open('copy', 'w').writelines(open('large.csv'))" && wc -c copy && rm copy`,
      "Node reads and writes": `node -e "fs.writeFileSync('copy', fs.readFileSync('large.csv', 'utf8'))" && wc -c copy && rm copy`,
    },
  ],
  [
    "10,000 files",
    `rm large.csv && ${MAKE_MANY}`,
    {
      "`ls -l`": "ls -l many | wc -l",
      "`find`": "find many -name '*7.txt' | wc -l",
      "`grep -r`": "grep -rl 'row 77' many | wc -l",
      "a loop over a glob": `n=0; for f in many/*; do [ -f "$f" ] && n=$((n + 1)); done; echo $n`,
      "`os.walk`, reading each": `python3 -c "import os; print(sum(len(open(f'{d}/{f}').read()) for d, _, fs in os.walk('many') for f in fs))"`,
      "`tar cz | tar tz`": "tar czf - many | tar tzf - | wc -l",
      "`zip -r`": "zip -qr all.zip many && unzip -Z1 all.zip | wc -l && rm all.zip",
    },
  ],
];

export default function shell({ site, report }: Bench): Promise<void> {
  const python = nativePython();
  return withFolder((cwd) =>
    withProfile(async (profile) => {
      const page = await openBlank(profile, site);
      await inPage(page, startAgent(site));
      const timed = async (run: () => string | Promise<string>) => {
        const start = performance.now();
        return { output: await run(), ms: performance.now() - start };
      };
      const onBothSides = async (line: string) => {
        const ours = await timed(() =>
          inPage<string>(
            page,
            `const { stdout, stderr } = await agent.exec(${JSON.stringify(line)}); return stdout + stderr`,
          ),
        );
        const env = { ...process.env, LC_ALL: "C.UTF-8" };
        const native = line.replace("python3 ", `${python} `);
        const theirs = await timed(() =>
          execFileSync("bash", ["-c", native], { cwd, env, encoding: "utf8" }),
        );
        if (ours.output !== theirs.output)
          throw new Error(`${line} printed ${ours.output}, not ${theirs.output}`);
        return { ours: ours.ms, theirs: theirs.ms };
      };
      await onBothSides("node -e 0 && true");
      for (const [subject, prepare, lines] of CASES) {
        await onBothSides(prepare);
        for (const [name, line] of Object.entries(lines))
          report({
            name: `${subject}: ${name.replaceAll("|", "\\|")}`,
            ...(await onBothSides(line)),
            against: "native",
          });
      }
    }),
  );
}
