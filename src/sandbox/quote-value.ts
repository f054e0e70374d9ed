/** One quoted word of data. `{baseDir}/` and its kin are split in two, or the plan would fill them in. */
export function quoteValue(text: string): string {
  return `'${text.replaceAll("'", `'\\''`).replace(/([}>])\//g, "$1''/")}'`;
}
