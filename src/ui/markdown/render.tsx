import type { Token } from "markdown-it";
import { type ComponentChildren, createContext, h } from "preact";
import { useContext, useMemo } from "preact/hooks";
import { useUi } from "../context.ts";
import { CopyButton } from "../parts/buttons.tsx";
import { Icon } from "../parts/icon.tsx";
import { Picture } from "../preview/picture.tsx";
import { beside, imageTypeOf, type Place } from "../state/folder.ts";
import { Code } from "./code.tsx";
import { linkTarget } from "./links.ts";
import { BlockParser } from "./parse.ts";

/** The file whose neighbours relative links name. Without it, they name the workspace's files. */
export const LinkBase = createContext<Place | undefined>(undefined);

/** Tokens become elements directly. No string is ever parsed as HTML, and nothing is loaded from the network. */
export function RenderedMarkdown({ text, growing }: { text: string; growing: boolean }) {
  const parser = useMemo(() => new BlockParser(), []);
  return (
    <div class="prose">
      {parser.parse(text, growing).map((tokens, index) => (
        <Block key={index} tokens={tokens} />
      ))}
    </div>
  );
}

function Block({ tokens }: { tokens: Token[] }) {
  return useMemo(() => <>{toNodes(tokens)}</>, [tokens]);
}

function toNodes(tokens: Token[]): ComponentChildren[] {
  const root: ComponentChildren[] = [];
  const open: { token: Token; children: ComponentChildren[] }[] = [];
  for (const token of tokens) {
    if (token.nesting === 1) {
      open.push({ token, children: [] });
      continue;
    }
    const closed = token.nesting === -1 ? open.pop() : undefined;
    (open.at(-1)?.children ?? root).push(closed ? container(closed.token, closed.children) : leaf(token));
  }
  return root;
}

function attribute(token: Token, name: string): string {
  return String(token.attrGet(name) ?? "");
}

function container(token: Token, children: ComponentChildren[]): ComponentChildren {
  if (token.hidden) return children;
  switch (token.type) {
    case "link_open":
      return <Link href={attribute(token, "href")}>{children}</Link>;
    case "heading_open":
      // An answer's headings sit under the page's own, whatever level the model chose.
      return <h2 class={token.tag}>{children}</h2>;
    case "ordered_list_open":
      return <ol start={Number(token.attrGet("start") ?? 1)}>{children}</ol>;
    case "table_open":
      return (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard.
        <div class="table" tabIndex={0}>
          <table>{children}</table>
        </div>
      );
    case "th_open":
    case "td_open":
      return h(token.tag, { class: attribute(token, "style").replace("text-align:", "align-") }, children);
    default:
      return h(token.tag, null, children);
  }
}

function leaf(token: Token): ComponentChildren {
  switch (token.type) {
    case "inline":
      return toNodes(token.children ?? []);
    case "code_inline":
      return <code>{token.content}</code>;
    case "fence":
    case "code_block": {
      const language = token.info.trim().split(/\s/)[0] ?? "";
      return (
        <div class="code">
          <div class="code-bar">
            <span>{language}</span>
            <CopyButton text={() => token.content} />
          </div>
          <Code text={token.content} language={language} />
        </div>
      );
    }
    case "image":
      return (
        <Link href={attribute(token, "src")} image>
          {token.content}
        </Link>
      );
    case "softbreak":
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    default:
      return token.content;
  }
}

function Link({ href, image, children }: { href: string; image?: boolean; children: ComponentChildren }) {
  const ui = useUi();
  const base = useContext(LinkBase);
  const target = linkTarget(href);
  if (target?.kind === "web") {
    return (
      <a href={target.url.href} title={target.url.href} target="_blank" rel="noopener noreferrer nofollow">
        {image && <Icon name="image" />}
        {children}
        {image && ` (${target.url.host})`}
      </a>
    );
  }
  const folder = base?.folder ?? ui.chat.value;
  const path = target && beside(base?.path ?? "", target.path);
  if (!path || !folder.has(path)) return <>{children}</>;
  if (image && imageTypeOf(path)) return <Picture folder={folder} path={path} alt={String(children)} />;
  return (
    <button type="button" class="link" onClick={() => ui.preview(folder, path)}>
      <Icon name="file" />
      {children || path}
    </button>
  );
}
