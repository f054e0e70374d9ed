import { linkTarget } from "../markdown/links.ts";
import { beside, dataUrl, imageTypeOf } from "../state/folder.ts";
import type { TextFile } from "./viewer.tsx";

/** The inner frame inherits it. `frame-src` is what stops that frame from navigating away. */
const POLICY = [
  "default-src 'none'",
  "frame-src 'none'",
  "form-action 'none'",
  "img-src data: blob:",
  "media-src data: blob:",
  "font-src data:",
  "style-src 'unsafe-inline' data:",
  "script-src 'unsafe-inline' 'unsafe-eval' data:",
].join("; ");

const escaped = (text: string) => text.replaceAll("&", "&amp;").replaceAll('"', "&quot;");

/** The start of a link or an SVG animation, unless its whole tag plainly stays on the page. */
const LEADS_AWAY =
  /<(?:a|area|set|animate)(?=[\s/>])(?!(?: (?!href="[^#]|attributeName="[^"]*(?:href|&))[\w-]+="[^"<>]*")*>)/gi;

/**
 * No policy stops a bare connection, whose host name can carry data. A browser opens one for <link rel=preconnect>,
 * also in a nested frame, and for a clicked link that it then blocks. This works on the text, since a page can parse
 * differently the second time: a tag's name cannot be spelt another way, and of two like attributes the first counts.
 */
function disconnected(html: string): string {
  return html.replace(/<(?=link|i?frame)/gi, "&lt;").replace(LEADS_AWAY, "$& href=#_ attributeName=_ ");
}

/** The outer frame's page: nothing but the policy, and a frame with `html`. */
export function seal(html: string, title: string, scripts: boolean): string {
  const inner = scripts ? html : disconnected(html);
  return `<!doctype html><meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<style>html,body,iframe{display:block;width:100%;height:100%;margin:0;border:0;background:#fff}</style>
<iframe title="${escaped(title)}" sandbox="${scripts ? "allow-scripts" : ""}" srcdoc="${escaped(inner)}"></iframe>`;
}

/** The page with the images, styles and scripts that lie beside it built in, and with no link that leaves it. */
export async function selfContained({
  folder,
  path,
  text,
}: TextFile): Promise<{ html: string; scripted: boolean }> {
  const page = new DOMParser().parseFromString(text, "text/html");
  const urls = new Map<string, Promise<string>>();
  const embed = (address: string | null, type?: string) => {
    const target = linkTarget((address ?? "").replace(/[?#].*/, ""));
    const file = target?.kind === "file" ? beside(path, target.path) : "";
    if (folder.has(file) && !urls.has(file))
      urls.set(
        file,
        folder.read(file).then((bytes) => dataUrl(bytes, type ?? imageTypeOf(file) ?? "")),
      );
    return urls.get(file);
  };
  for (const element of page.querySelectorAll("img[src], script[src]")) {
    const type = element.localName === "script" ? "text/javascript;charset=utf-8" : undefined;
    const url = await embed(element.getAttribute("src"), type);
    if (url) element.setAttribute("src", url);
  }
  for (const link of page.querySelectorAll("link[rel~=stylesheet i]")) {
    const url = await embed(link.getAttribute("href"), "text/css;charset=utf-8");
    if (url) link.after(Object.assign(page.createElement("style"), { textContent: `@import "${url}";` }));
  }
  for (const element of page.querySelectorAll("link, base, meta[http-equiv], iframe:not([srcdoc])"))
    element.remove();
  for (const link of page.querySelectorAll(":is(a, area):not([href^='#'])")) link.removeAttribute("href");
  // Otherwise #section would mean the app's own address.
  page.head.prepend(Object.assign(page.createElement("base"), { href: "about:srcdoc" }));
  return {
    html: `<!doctype html>${page.documentElement.outerHTML}`,
    scripted: /<script|\son\w+\s*=/i.test(text),
  };
}
