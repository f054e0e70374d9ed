import { createAgent, defineSkill } from "skilltab";

const toExcel = defineSkill({
  name: "to-excel",
  description: "Turns a CSV file into an Excel workbook.",
  instructions: "Run `python scripts/convert.py FILE.csv`.",
  files: {
    "scripts/convert.py": `import csv, pathlib, sys
import openpyxl
source = pathlib.Path(sys.argv[1])
book = openpyxl.Workbook()
for row in csv.reader(source.open(newline="", encoding="utf-8-sig")):
    book.active.append(row)
book.save(source.with_suffix(".xlsx"))
print(f"Wrote {book.active.max_row} rows.")`,
  },
});

const starting = createAgent({ skills: [toExcel] });
const form = document.querySelector("form");
const log = document.querySelector("pre");

form.onsubmit = async (submit) => {
  submit.preventDefault();
  const agent = await starting;
  agent.setModel({ provider: "openai-compatible", ...Object.fromEntries(new FormData(form)) });
  const files = { "stock.csv": "item,count\nbolts,40\nnuts,25\n" };
  for await (const event of agent.send("Make an Excel workbook of this.", { files })) {
    if (event.type === "text") log.append(event.text);
    if (event.type === "tool-result") log.append(`${event.output}\n`);
    if (event.type === "error") log.append(event.message);
  }
  for (const { path, size } of await agent.files.list()) log.append(`\n${path}: ${size} bytes`);
};
