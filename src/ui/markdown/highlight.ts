import type { RootContent } from "hast";
import bash from "highlight.js/lib/languages/bash";
import css from "highlight.js/lib/languages/css";
import diff from "highlight.js/lib/languages/diff";
import ini from "highlight.js/lib/languages/ini";
import javascript from "highlight.js/lib/languages/javascript";
import json from "highlight.js/lib/languages/json";
import markdown from "highlight.js/lib/languages/markdown";
import python from "highlight.js/lib/languages/python";
import sql from "highlight.js/lib/languages/sql";
import typescript from "highlight.js/lib/languages/typescript";
import xml from "highlight.js/lib/languages/xml";
import yaml from "highlight.js/lib/languages/yaml";
import { createLowlight } from "lowlight";
import { type ComponentChildren, h } from "preact";

const lowlight = createLowlight({
  bash,
  css,
  diff,
  ini,
  javascript,
  json,
  markdown,
  python,
  sql,
  typescript,
  xml,
  yaml,
});

function toNode(node: RootContent): ComponentChildren {
  if (node.type !== "element") return node.type === "text" ? node.value : null;
  return h("span", { class: (node.properties.className as string[])[0] }, node.children.map(toNode));
}

/** `language` is a name or a file's extension. */
export function highlight(text: string, language: string): ComponentChildren {
  return lowlight.registered(language) ? lowlight.highlight(language, text).children.map(toNode) : text;
}
