/**
 * Translates an awk program into JavaScript that calls a `Runtime` named `r`. Names from the program
 * get a prefix and literals are quoted as JSON, so none of its text becomes code of another meaning.
 */
import { BRACKET } from "../regex.ts";
import { stringLiteral } from "./format.ts";
import { FUNCTIONS } from "./functions.ts";

/** An expression, with a way to assign to it if it is a variable, an element or a field. */
interface Code {
  js: string;
  /** `change` is a function from the old value to the new. */
  update?: (change: string) => string;
  /** Set for `/…/` alone, which is a pattern as an argument and a test of `$0` elsewhere. */
  pattern?: string;
  /** The items of `(a, b)`. */
  list?: string[];
}

const TOKEN =
  /(?:[ \t\r]|\\\n|#.*)*("(?:\\[\s\S]|[^"\\])*"|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|\w+|&&|\|\||\+\+|--|>>|!~|\*\*|[-+*/%^<>=!]=|[\s\S]|$)/y;
const REGEX_BODY = new RegExp(`((?:${BRACKET.source}|\\\\.|[^/\\n])*)/`, "uy");
const KEYWORD =
  /^(in|else|while|for|do|if|print|printf|getline|function|return|delete|exit|next|break|continue)$/;
const BUILTINS = new Set([
  ..."length split sub gsub gensub match rand srand system close".split(" "),
  ...Object.keys(FUNCTIONS),
]);
/** Only in gawk, so a program may use these names for its own. */
const OPTIONAL = /^(gensub|strtonum|and|or|xor)$/;
/** gawk gives these a meaning, so taking them for plain variables would give a wrong result. */
const UNSUPPORTED = /^(IGNORECASE|FPAT|FIELDWIDTHS|PROCINFO|BEGINFILE|ENDFILE|RT|ARGIND|CONVFMT)$/;
const quote = (text: string) => JSON.stringify(text);

class Compiler {
  readonly globals = new Set<string>();
  readonly #source: string;
  #at = 0;
  #token = "";
  #locals: string[] = [];
  #inFunction = false;
  /** In the arguments of `print`, `>` redirects. */
  #inPrint = false;

  constructor(source: string) {
    this.#source = source;
    this.#next();
  }

  program(): string {
    const parts = { functions: "", BEGIN: "", END: "", main: "" };
    for (this.#skip(/^[\n;]$/); this.#token; this.#skip(/^[\n;]$/)) {
      const special = this.#accept("BEGIN") ?? this.#accept("END");
      if (special) parts[special] += this.#statement();
      else if (this.#accept("function")) parts.functions += this.#function();
      else parts.main += this.#rule();
    }
    const { functions, BEGIN, END, main } = parts;
    return `${functions} return {reads:${Boolean(main || END)},async begin(){${BEGIN}},async main(){while(r.getline(r.readInput())){record:{${main}}}},async end(){${END}}}`;
  }

  #next(): string {
    const token = this.#token;
    TOKEN.lastIndex = this.#at;
    this.#token = TOKEN.exec(this.#source)?.[1] ?? "";
    this.#at = TOKEN.lastIndex;
    return token;
  }

  #accept<T extends string>(token: T): T | undefined {
    return this.#token === token ? (this.#next() as T) : undefined;
  }

  #expect(pattern: string | RegExp): string {
    if (typeof pattern === "string" ? this.#token === pattern : pattern.test(this.#token))
      return this.#next();
    throw new Error(`syntax error at ${this.#token ? quote(this.#token) : "the end of the program"}`);
  }

  #skip(pattern = /^\n$/): void {
    while (pattern.test(this.#token)) this.#next();
  }

  #function(): string {
    const name = this.#expect(/^[A-Za-z_]/);
    this.#expect("(");
    for (; !this.#accept(")"); this.#skip(/^[\n,]$/)) this.#locals.push(this.#expect(/^[A-Za-z_]/));
    const parameters = this.#locals.map((local) => `v_${local}=r.cell()`);
    this.#inFunction = true;
    const body = this.#statement();
    this.#inFunction = false;
    this.#locals = [];
    return `async function f_${name}(${parameters}){${body} return r.unset}`;
  }

  #rule(): string {
    let test = this.#token === "{" ? "true" : this.#test();
    if (this.#accept(","))
      test = `r.enterRange(${this.#at},()=>${test})&&r.leaveRange(${this.#at},${this.#test()})`;
    return `if(${test})${this.#token === "{" ? this.#statement() : "r.print([r.field(0)]);"}`;
  }

  #test(): string {
    this.#skip();
    return `r.isTrue(${this.#expression().js})`;
  }

  #condition(): string {
    this.#expect("(");
    const test = this.#test();
    this.#expect(")");
    return `(${test})`;
  }

  #statement(): string {
    this.#skip();
    if (this.#accept(";")) return ";";
    if (this.#accept("{")) {
      let body = "";
      for (this.#skip(/^[\n;]$/); !this.#accept("}"); this.#skip(/^[\n;]$/)) body += this.#statement();
      return `{${body}}`;
    }
    if (this.#accept("if")) {
      const head = `if${this.#condition()}{${this.#statement()}}`;
      this.#skip(/^[\n;]$/);
      return this.#accept("else") ? `${head}else{${this.#statement()}}` : head;
    }
    if (this.#accept("while")) return `while${this.#condition()}${this.#statement()}`;
    if (this.#accept("do")) {
      const body = this.#statement();
      this.#skip(/^[\n;]$/);
      this.#expect("while");
      return `do{${body}}while${this.#condition()};`;
    }
    if (this.#accept("for")) return this.#for();
    const js = this.#simpleStatement();
    if (!this.#atEnd()) this.#expect(";");
    return `${js};`;
  }

  #for(): string {
    const [, key, array] = /^\s*(\w+)\s+in\s+(\w+)\s*\)/.exec(this.#source.slice(this.#at)) ?? [];
    this.#expect("(");
    if (key && array) {
      while (this.#next() !== ")");
      return `for(const key of r.keys(${this.#cell(array)})){${this.#cell(key)}.value=key;${this.#statement()}}`;
    }
    const part = (end: string, read: () => string) => {
      const js = this.#token === end ? "" : read();
      this.#expect(end);
      this.#skip();
      return js;
    };
    const step = () => this.#expression().js;
    return `for(${part(";", step)};${part(";", () => this.#test())};${part(")", step)})${this.#statement()}`;
  }

  #atEnd(): boolean {
    return /^[\n;}]?$/.test(this.#token);
  }

  #simpleStatement(): string {
    const optional = (absent: string) => (this.#atEnd() ? absent : this.#expression().js);
    if (/^(break|continue)$/.test(this.#token)) return this.#next();
    if (this.#inFunction && /^next(file)?$/.test(this.#token))
      throw new Error(`${this.#token} inside a function is not supported here`);
    if (this.#accept("next")) return "break record";
    if (this.#accept("nextfile")) return "{r.skipFile();break record}";
    if (this.#accept("exit")) return `r.exit(${optional("")})`;
    if (this.#accept("return")) return `return ${optional("r.unset")}`;
    if (this.#accept("delete")) {
      const items = `${this.#cell(this.#expect(/^[A-Za-z_]/))}.items`;
      return this.#accept("[") ? `${items}.delete(${this.#key(this.#list("]"))})` : `${items}.clear()`;
    }
    const printer = this.#accept("print") ?? this.#accept("printf");
    if (!printer) return this.#expression().js;
    this.#inPrint = true;
    const items: Code[] = [];
    for (; !this.#atEnd() && !/^(>>?|\|)$/.test(this.#token); this.#accept(",") && this.#skip())
      items.push(this.#expression());
    const values = items[0]?.list ?? (items.length > 0 ? items.map(({ js }) => js) : ["r.field(0)"]);
    const redirection = this.#atEnd() ? "" : `,${quote(this.#next())},${this.#binary(5).js}`;
    this.#inPrint = false;
    return `r.${printer}([${values}]${redirection})`;
  }

  #cell(name: string): string {
    if (!this.#locals.includes(name)) this.globals.add(name);
    return `v_${name}`;
  }

  #key(items: { js: string }[]): string {
    return `r.key([${items.map(({ js }) => js)}])`;
  }

  #list(end: string): Code[] {
    const inPrint = this.#inPrint;
    this.#inPrint = false;
    const items: Code[] = [];
    for (this.#skip(); !this.#accept(end); this.#skip(/^[\n,]$/)) items.push(this.#expression());
    this.#inPrint = inPrint;
    return items;
  }

  #expression(): Code {
    const left = this.#binary(0);
    if (this.#accept("?")) {
      this.#skip();
      const yes = this.#expression().js;
      this.#skip();
      this.#expect(":");
      this.#skip();
      return { js: `(r.isTrue(${left.js})?${yes}:${this.#expression().js})` };
    }
    return left;
  }

  #arithmetic(left: string, operator: string, right: string): string {
    return `(r.toNumber(${left})${operator.replace("^", "**")}r.${/[/%]/.test(operator) ? "divisor" : "toNumber"}(${right}))`;
  }

  /** From `||` at level 0 to `*` at level 7. */
  #binary(level: number): Code {
    if (level > 7) return this.#unary();
    let left = this.#binary(level + 1);
    const right = () => this.#binary(level + 1);
    for (;;) {
      const token = this.#token;
      let js: string;
      if (token === ["||", "&&"][level]) {
        this.#next();
        this.#skip();
        js = `Number(r.isTrue(${left.js})${token}r.isTrue(${right().js}))`;
      } else if (level === 2 && this.#accept("in"))
        js = `Number(${this.#cell(this.#expect(/^[A-Za-z_]/))}.items.has(r.key([${left.list ?? left.js}])))`;
      else if (level === 3 && /^!?~$/.test(token)) {
        this.#next();
        const { pattern, js: dynamic } = right();
        js = `Number(${token === "~" ? "" : "!"}r.matches(${left.js},${pattern ?? dynamic}))`;
      } else if (level === 4 && /^([<>=!]=|[<>])$/.test(token) && !(token === ">" && this.#inPrint))
        js = `Number(r.compare(${left.js},${this.#next() && right().js})${token}0)`;
      else if (level === 4 && !this.#inPrint && this.#accept("|")) {
        this.#expect("getline");
        js = this.#getline(`await r.readCommand(${left.js})`);
      } else if (level === 5 && /^([\w"$(]|\.\d|!$|\+\+|--)/.test(token) && !KEYWORD.test(token))
        js = `(r.toText(${left.js})+r.toText(${right().js}))`;
      else if ((level === 6 && /^[-+]$/.test(token)) || (level === 7 && /^[*/%]$/.test(token)))
        js = this.#arithmetic(left.js, this.#next(), right().js);
      else return left;
      left = { js };
    }
  }

  #unary(): Code {
    if (this.#accept("!")) return { js: `Number(!r.isTrue(${this.#unary().js}))` };
    if (/^[-+]$/.test(this.#token)) return { js: `(${this.#next()}r.toNumber(${this.#unary().js}))` };
    const base = this.#primary();
    const { update } = base;
    if (update && /^[-+*/%^]?=$/.test(this.#token)) {
      const operator = this.#next().slice(0, -1);
      this.#skip();
      const change = `old=>${operator ? this.#arithmetic("old", operator, "value") : "value"}`;
      return { js: update(`(value=>${change})(${this.#expression().js})`) };
    }
    if (update && /^(\+\+|--)$/.test(this.#token)) {
      const step = this.#next() === "++" ? 1 : -1;
      return { js: `(${update(`old=>r.toNumber(old)+ ${step}`)}- ${step})` };
    }
    return (this.#accept("^") ?? this.#accept("**"))
      ? { js: this.#arithmetic(base.js, "^", this.#unary().js) }
      : base;
  }

  #getline(source?: string): string {
    const target =
      /^[A-Za-z_$]/.test(this.#token) && !KEYWORD.test(this.#token) ? this.#primary() : undefined;
    const read = source ?? (this.#accept("<") ? `r.readFile(${this.#primary().js})` : "r.readInput()");
    return `r.getline(${read}${target ? `,line=>${this.#update(target, "()=>line")}` : ""})`;
  }

  #update({ update }: Code, change: string): string {
    if (!update) throw new Error("syntax error: only a variable, an element or a field can be changed");
    return update(change);
  }

  #primary(): Code {
    if (/^\/=?$/.test(this.#token)) {
      REGEX_BODY.lastIndex = this.#at - this.#token.length + 1;
      const body = REGEX_BODY.exec(this.#source)?.[1];
      if (body === undefined) throw new Error("syntax error: a regular expression is not closed");
      this.#at = REGEX_BODY.lastIndex;
      this.#next();
      const pattern = `r.regex(${quote(body)})`;
      return { js: `Number(r.matches(r.field(0),${pattern}))`, pattern };
    }
    const isCall = this.#source[this.#at] === "(";
    const token = this.#expect(/^([\w"$(]|\.\d|\+\+|--)/);
    if (token.startsWith('"')) return { js: quote(stringLiteral(token.slice(1, -1))) };
    if (/^[\d.]/.test(token)) return { js: String(Number(token)) };
    if (token === "++" || token === "--")
      return { js: this.#update(this.#primary(), `old=>r.toNumber(old)${token[0]}1`) };
    if (token === "getline") return { js: this.#getline() };
    if (token === "(") {
      const list = this.#list(")").map(({ js }) => js);
      return { js: `(${list})`, ...(list.length > 1 && { list }) };
    }
    if (token === "$") {
      const index = this.#primary().js;
      return { js: `r.field(${index})`, update: (change) => `r.updateField(${index},${change})` };
    }
    if (
      BUILTINS.has(token) &&
      (!OPTIONAL.test(token) || (isCall && !this.#source.includes(`function ${token}(`)))
    )
      return { js: this.#builtin(token, this.#accept("(") ? this.#list(")") : []) };
    if (isCall && this.#accept("("))
      return { js: `(await f_${token}(${this.#list(")").map(({ js }) => `r.pass(${asCell(js)})`)}))` };
    const cell = this.#cell(token);
    if (!this.#accept("["))
      return { js: `${cell}.value`, update: (change) => `(${cell}.value=(${change})(${cell}.value))` };
    const key = this.#key(this.#list("]"));
    return { js: `r.item(${cell},${key})`, update: (change) => `r.updateItem(${cell},${key},${change})` };
  }

  #builtin(name: string, args: Code[]): string {
    const [first, second, third] = args.map(({ js, pattern }) => pattern ?? js);
    if (name === "sub" || name === "gsub") {
      const target = args[2] ?? {
        js: "r.field(0)",
        update: (change: string) => `r.updateField(0,${change})`,
      };
      return `r.substitute(${name === "gsub"},${first},${second},${target.js},text=>${this.#update(target, "()=>text")})`;
    }
    if (name === "gensub") return `r.gensub(${first},${second},${third},${args[3]?.js ?? "r.field(0)"})`;
    if (name === "split") return `r.split(${first},${asCell(second ?? "")},${third})`;
    if (name === "match") return `r.match(${first},${second},${asCell(third ?? "undefined")})`;
    if (name === "length") return `r.length(${asCell(first ?? "r.field(0)")})`;
    const values = args.map(({ js }) => js);
    return /^(system|close)$/.test(name) ? `(await r.${name}(${values}))` : `r.functions.${name}(${values})`;
  }
}

/** A bare variable stands for its cell, since it may be an array. */
const asCell = (js: string) => js.replace(/^(v_\w+)\.value$/, "$1");

export function compile(source: string, assigned: string[]): string {
  const compiler = new Compiler(source);
  const body = compiler.program();
  const unsupported = [...compiler.globals, ...assigned].find((name) => UNSUPPORTED.test(name));
  if (unsupported) throw new Error(`gawk's ${unsupported} is not supported here`);
  return [...compiler.globals].map((name) => `const v_${name}=r.global(${quote(name)});`).join("") + body;
}
