import type { Skill } from "../../index.ts";
export function NeedsBadge(_: { skill: Skill }) {
  return null;
}
export function NeedsList(_: { skill: Skill }) {
  return null;
}
