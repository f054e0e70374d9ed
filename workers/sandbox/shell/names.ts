/** What /usr/bin lists for the shell. Apart from the programs, so that Python sees them without loading any. */
const words = (list: string) => list.trim().split(/\s+/);

/** The commands of just-bash that are used. */
export const BUNDLED_PROGRAMS: string[] = words(`
  basename cat chmod clear column comm date dirname expand expr false file fold hostname join mkdir mktemp
  nl printf pwd readlink rev rmdir split strings tac tree true unexpand whoami`);

/** The other keys of the table in programs/index.ts. */
const OWN_PROGRAMS = words(`
  awk base64 bc cmp cp cut dd diff du echo egrep env fgrep find flock grep gunzip gzip head id jq ln ls md5sum mv
  nohup nproc od paste printenv realpath rg rm sed seq sha1sum sha256sum sha512sum shasum sleep sort stat tail tar
  tee test timeout touch tput tr uname uniq unzip uuidgen wc which xargs xxd yes zcat zip zipinfo`);

export const SHELL_PROGRAMS: string[] = ["bash", "sh", ...BUNDLED_PROGRAMS, ...OWN_PROGRAMS];
