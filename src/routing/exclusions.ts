/** A sentence that starts with "Not for" names another skill's subject, whose words must not count for this one. */
export function withoutExclusions(description: string): string {
  return description.replace(/\bNot for .*?(?:\.(?=\s|$)|$)/gm, "");
}
