/** What /usr/bin lists for the shell. Apart from the programs, so that Python sees them without loading any. */

/** The commands of just-bash that work in a browser. */
export const BUNDLED_PROGRAMS: string[] = `
  awk base64 basename cat chmod clear column comm cp cut date diff dirname du echo egrep expand expr false
  fgrep file find fold grep head hostname join jq ln ls mkdir mktemp mv nl od paste printf pwd readlink rev rg
  rm rmdir sed seq sort split stat strings tac tail tee touch tr tree true unexpand uniq wc which whoami`
  .trim()
  .split(/\s+/);

/** The keys of the table in programs/index.ts. */
export const OWN_PROGRAMS = [
  "bc",
  "cmp",
  "dd",
  "env",
  "flock",
  "gunzip",
  "gzip",
  "head",
  "id",
  "md5sum",
  "nohup",
  "nproc",
  "printenv",
  "realpath",
  "sha1sum",
  "sha256sum",
  "sha512sum",
  "shasum",
  "sleep",
  "tar",
  "test",
  "timeout",
  "tput",
  "uname",
  "unzip",
  "uuidgen",
  "xargs",
  "xxd",
  "yes",
  "zcat",
  "zip",
  "zipinfo",
] as const;

export const SHELL_PROGRAMS: string[] = ["bash", "sh", ...BUNDLED_PROGRAMS, ...OWN_PROGRAMS];
