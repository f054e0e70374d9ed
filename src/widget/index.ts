import { SkillTab } from "./element.ts";

export type * from "./types.ts";
export { SkillTab };

declare global {
  interface HTMLElementTagNameMap {
    "skill-tab": SkillTab;
  }
}

// A server has no registry, and a page may load this twice.
if (globalThis.customElements && !customElements.get("skill-tab"))
  customElements.define("skill-tab", SkillTab);
