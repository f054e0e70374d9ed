/** The programs in /usr/bin. Python must see them without the shell being loaded, so they are listed here. */
import { LAUNCHERS } from "./launchers.ts";
import { SHELL_PROGRAMS } from "./shell/names.ts";

export const PROGRAM_NAMES: ReadonlySet<string> = new Set([
  "python",
  "python3",
  "python3.14",
  ...LAUNCHERS.keys(),
  ...SHELL_PROGRAMS,
]);

const ALTERNATIVES: [programs: RegExp, advice: string][] = [
  [
    /^(soffice|libreoffice|pandoc)$/,
    "read or write the document with a Python package such as python-docx, openpyxl or python-pptx",
  ],
  [/^(pdftotext|pdftoppm|pdfinfo|qpdf|pdftk|gs)$/, "use the Python package pypdf"],
  [/^(convert|magick)$/, "use the Python package Pillow"],
  [/^(ffmpeg|ffprobe|sox)$/, "convert the file on your own machine and attach the result"],
  [/^(git|gh)$/, "attach the files, or a saved diff or log"],
];

/** Says why programs were not found, so that the model or the user can choose another way. */
export function missingProgramsNote(missing: ReadonlySet<string>): string | undefined {
  if (missing.size === 0) return undefined;
  const names = [...missing].slice(0, 8);
  const advice = ALTERNATIVES.find(([programs]) => names.some((name) => programs.test(name)))?.[1];
  return (
    `Not available here: ${names.join(", ")}. This sandbox runs in a browser tab, where native programs cannot be installed; ` +
    `it has Python, Node and common shell tools. Instead, ${advice ?? "do this step in Python, or run it on your own machine"}.`
  );
}
