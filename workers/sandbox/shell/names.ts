export const SHELL_PROGRAMS: string[] =
  `echo cat printf ls mkdir mktemp rmdir touch rm cp mv ln chmod pwd readlink head tail wc stat grep fgrep egrep rg sed awk sort uniq comm cut paste tr rev nl fold expand unexpand strings split column join tee find basename dirname tree du env printenv alias unalias history xargs true false yes clear bash sh jq base64 diff date sleep timeout time seq expr md5sum sha1sum sha256sum file html-to-markdown help which tac hostname whoami od gzip gunzip zcat`.split(
    /\s+/,
  );
