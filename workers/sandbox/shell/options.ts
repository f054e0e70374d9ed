export interface Options {
  /** In order, each under the first name that the spec gives it. */
  all: [name: string, value: string | undefined][];
  operands: string[];
  has(name: string): boolean;
  get(name: string): string | undefined;
  /** Of an option that may be repeated. */
  values(name: string): string[];
}

/**
 * Reads arguments as GNU getopt does, and throws on an unknown option. A spec such as `"v|verbose o|output="`
 * lists each option's names, with `=` if it takes a value. After a leading `+`, the first operand ends the options.
 */
export function parseOptions(args: readonly string[], spec: string): Options {
  const known = new Map(
    spec.split(/[+\s]+/).flatMap((entry) => {
      const names = entry.replace("=", "").split("|");
      return names.map((name) => [name, { name: names[0] ?? "", takesValue: entry.endsWith("=") }] as const);
    }),
  );
  const all: Options["all"] = [];
  let operands: string[] = [];
  let at = 0;
  /** True if the option used up the rest of its word. */
  const add = (dashes: string, typed: string, attached: string | undefined): boolean => {
    const option = known.get(typed);
    if (!option) throw new Error(`the option ${dashes}${typed} is not supported here`);
    const value = option.takesValue ? (attached ?? args[at++]) : undefined;
    if (option.takesValue && value === undefined) throw new Error(`${dashes}${typed} needs a value`);
    all.push([option.name, value]);
    return option.takesValue;
  };
  while (at < args.length) {
    const arg = args[at++] as string;
    const isOperand = !/^-./.test(arg);
    if (isOperand) operands.push(arg);
    if (arg === "--" || (isOperand && spec.startsWith("+"))) {
      operands = operands.concat(args.slice(at));
      break;
    }
    const long = /^--([^=]+)(?:=(.*))?$/s.exec(arg);
    if (long) add("--", long[1] as string, long[2]);
    else if (!isOperand)
      [...arg.slice(1)].some((letter, i) => add("-", letter, arg.slice(i + 2) || undefined));
  }
  const given = new Map(all);
  return {
    all,
    operands,
    has: (name) => given.has(name),
    values: (name) => all.flatMap(([option, value = ""]) => (option === name ? value : [])),
    get: (name) => given.get(name),
  };
}
