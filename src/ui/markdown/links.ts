export type LinkTarget = { kind: "web"; url: URL } | { kind: "file"; path: string } | undefined;

/** Where a link in untrusted Markdown may lead: the web, a workspace file, or nowhere. Never this site by a relative URL. */
export function linkTarget(href: string): LinkTarget {
  if (/^(https?:\/\/|mailto:)/i.test(href)) {
    return URL.canParse(href) ? { kind: "web", url: new URL(href) } : undefined;
  }
  // Models write the same file as out.csv, ./out.csv, /workspace/out.csv and sandbox:/workspace/out.csv.
  const path = href.replace(/^(sandbox:)?(\/workspace\/|\.\/)?/, "");
  if (/^([a-z][\w+.-]*:|[/#]|$)/i.test(path)) return undefined;
  try {
    return { kind: "file", path: decodeURIComponent(path) };
  } catch {
    return { kind: "file", path };
  }
}
