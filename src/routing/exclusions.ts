/** From words that rule something out to the end of their sentence, in English or Chinese. */
const RULED_OUT =
  /(?:\b(?:not for|(?:do not|don['’]t|never|should not be) (?:use|used|activate|trigger)\b)|不适用|不适合|不用于|不要用于)[^\n。]*?(?:\.(?=\s|$)|。|$)/gim;
/** "For unit tests, use other-skill instead." */
const SENT_ELSEWHERE = /(?<=^|[.;] )For [^\n.]{1,200} use [^\n.]{1,100}\./gm;

/** A description also says what its skill is not for. That is another skill's subject, and must not count for this one. */
export function withoutExclusions(description: string): string {
  return description.replace(RULED_OUT, "").replace(SENT_ELSEWHERE, "");
}
