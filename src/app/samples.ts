import type { Sample } from "../ui/state/ui.ts";

export const SAMPLES: Sample[] = [
  {
    skill: "csv-clean",
    line: "python scripts/clean.py assets/sample.csv",
    request: { en: "Clean the sample sales table and chart it", "zh-CN": "清洗示例销售表，并画出图表" },
  },
  {
    skill: "meeting-notes",
    line: "python scripts/notes.py assets/sample.txt",
    request: {
      en: "Find the decisions and to-dos in the sample meeting",
      "zh-CN": "从示例会议记录中找出决定和待办",
    },
  },
  {
    skill: "currency-exchange",
    line: "python scripts/convert.py 100 EUR USD",
    request: { en: "Convert 100 euros to US dollars", "zh-CN": "把 100 欧元换算成美元" },
  },
];
