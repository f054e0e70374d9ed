import MarkdownIt, { type Token } from "markdown-it";
import cjkFriendly from "markdown-it-cjk-friendly";

/** Parses one text, which may still be growing, into its top-level blocks. */
export class BlockParser {
  #settledText = "";
  #settled: Token[][] = [];

  /**
   * While `growing`, all but the last two blocks are parsed once and keep their identity, so a long answer
   * costs no more per frame than a short one. The last parse is whole, to resolve reference links.
   */
  parse(source: string, growing: boolean): Token[][] {
    const text = source.replace(/\r\n?/g, "\n");
    if (!growing || !text.startsWith(this.#settledText)) {
      this.#settledText = "";
      this.#settled = [];
    }
    const tail = text.slice(this.#settledText.length);
    const blocks = splitBlocks(grammar.parse(tail, {}));
    const all = [...this.#settled, ...blocks];
    // The last block can still join the one before it: "2" becomes "2. item".
    const firstOpenLine = blocks.at(-2)?.[0]?.map?.[0];
    if (growing && firstOpenLine) {
      this.#settledText += `${tail.split("\n", firstOpenLine).join("\n")}\n`;
      this.#settled = all.slice(0, -2);
    }
    return all;
  }
}

const grammar = new MarkdownIt({ html: false, linkify: true, breaks: true }).use(cjkFriendly);
// Otherwise file names such as notes.md and clean.py become links to Moldova and Paraguay.
grammar.linkify.set({ fuzzyLink: false });

function splitBlocks(tokens: Token[]): Token[][] {
  const blocks: Token[][] = [];
  for (const token of tokens) {
    if (token.level === 0 && token.nesting >= 0) blocks.push([]);
    blocks.at(-1)?.push(token);
  }
  return blocks;
}
