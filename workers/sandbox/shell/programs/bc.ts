/** bc's arithmetic and variables, with its rules for scale. It has no loops, functions of one's own or other bases. */

import type { Program } from "./call.ts";

/** `digits` × 10^-`scale`. */
interface Decimal {
  digits: bigint;
  scale: number;
}

const TOKEN = /\d+\.?\d*|\.\d+|[a-z]\w*|[<>=!]=|&&|\|\||\+\+|--|\S/g;
const LEVELS = [["||"], ["&&"], ["<", "<=", ">", ">=", "==", "!="], ["+", "-"], ["*", "/", "%"], ["^"]];

const whole = (value: bigint | boolean): Decimal => ({ digits: BigInt(value), scale: 0 });
const ten = (power: number) => 10n ** BigInt(power);

function rescale({ digits, scale }: Decimal, to: number): Decimal {
  return { digits: to >= scale ? digits * ten(to - scale) : digits / ten(scale - to), scale: to };
}

function format({ digits, scale }: Decimal): string {
  if (digits === 0n) return "0";
  const text = String(digits < 0n ? -digits : digits).padStart(scale, "0");
  const point = text.length - scale;
  return (digits < 0n ? "-" : "") + text.slice(0, point) + (scale > 0 ? `.${text.slice(point)}` : "");
}

function squareRoot(value: Decimal, scale: number): Decimal {
  const square = rescale(value, 2 * scale).digits;
  if (square < 0n) throw new Error("Square root of a negative number");
  let root = square;
  for (let next = (root + 1n) / 2n; next < root; next = (root + square / root) / 2n) root = next;
  return { digits: root, scale };
}

function apply(operator: string, a: Decimal, b: Decimal, scale: number): Decimal {
  const common = Math.max(a.scale, b.scale);
  const [x, y] = [rescale(a, common).digits, rescale(b, common).digits];
  const product = (c: Decimal): Decimal => ({ digits: c.digits * b.digits, scale: c.scale + b.scale });
  switch (operator) {
    case "+":
      return { digits: x + y, scale: common };
    case "-":
      return { digits: x - y, scale: common };
    case "*":
      return rescale(product(a), Math.min(a.scale + b.scale, Math.max(scale, common)));
    case "/":
      if (y === 0n) throw new Error("Divide by zero");
      return { digits: (x * ten(scale)) / y, scale };
    case "%":
      return apply("-", a, product(apply("/", a, b, scale)), scale);
    case "^": {
      const exponent = Number(rescale(b, 0).digits);
      const power = { digits: a.digits ** BigInt(Math.abs(exponent)), scale: a.scale * Math.abs(exponent) };
      if (exponent < 0) return apply("/", whole(1n), power, scale);
      return rescale(power, Math.min(power.scale, Math.max(scale, a.scale)));
    }
    default: {
      const truths = { "<": x < y, "<=": x <= y, ">": x > y, ">=": x >= y, "==": x === y, "!=": x !== y };
      return whole({ ...truths, "&&": Boolean(x && y), "||": Boolean(x || y) }[operator] as boolean);
    }
  }
}

function evaluate(tokens: string[], variables: Map<string, Decimal>): Decimal {
  const scale = Number(rescale(variables.get("scale") as Decimal, 0).digits);
  const unsupported = (token = "the end") =>
    new Error(
      `cannot read ${token}. Only arithmetic, variables, scale and sqrt work here; use Python or awk`,
    );
  const operand = (): Decimal => {
    const token = tokens.shift();
    if (token === "-") return apply("-", whole(0n), operand(), scale);
    if (token === "!") return whole(operand().digits === 0n);
    if (token === "sqrt") {
      const value = operand();
      return squareRoot(value, Math.max(scale, value.scale));
    }
    if (token === "(") {
      const value = expression(0);
      if (tokens[0] !== ")") throw unsupported(tokens[0]);
      tokens.shift();
      return value;
    }
    if (token && /\d/.test(token) && !/^[a-z]/.test(token))
      return { digits: BigInt(token.replace(".", "")), scale: token.split(".")[1]?.length ?? 0 };
    if (token && /^[a-z]/.test(token) && tokens[0] !== "(") return variables.get(token) ?? whole(0n);
    throw unsupported(token);
  };
  const expression = (level: number): Decimal => {
    const operators = LEVELS[level];
    if (!operators) return operand();
    let value = expression(level + 1);
    while (operators.includes(tokens[0] ?? "")) {
      const operator = tokens.shift() as string;
      value = apply(operator, value, expression(operator === "^" ? level : level + 1), scale);
    }
    return value;
  };
  const value = expression(0);
  if (tokens.length > 0) throw unsupported(tokens[0]);
  return value;
}

export const bc: Program = (call) => {
  const { has, operands } = call.options("l|mathlib q|quiet");
  const variables = new Map([["scale", whole(has("l") ? 20n : 0n)]]);
  return call.each(operands, (typed) => {
    for (const statement of call.text(typed).replace(/#.*/g, "").split(/[;\n]/)) {
      const tokens: string[] = statement.match(TOKEN) ?? [];
      const [name = "", second] = tokens;
      if (name === "quit") return;
      if (/^[io]base$/.test(name)) throw new Error(`${name} is not supported here; use printf`);
      if (second === "=") variables.set(name, evaluate(tokens.slice(2), variables));
      else if (name) call.say(format(evaluate(tokens, variables)).replace(/.{68}(?=.{2})/g, "$&\\\n"));
    }
  });
};
