import { date, diff, jq, mkdir, printBytes, rg } from "./adapters.ts";
import { awk } from "./awk/index.ts";
import { bc } from "./bc.ts";
import { base64, checksum, cmp, dd, headOrTail, od, xxd, yes } from "./binary.ts";
import type { Program } from "./call.ts";
import { cut, tr } from "./characters.ts";
import { cp, du, stat, which } from "./file-tools.ts";
import { find } from "./find.ts";
import { grep } from "./grep.ts";
import { gzip } from "./gzip.ts";
import { paste, sort, uniq, wc } from "./lines.ts";
import { env, flock, nohup, printenv, sleep, timeout, xargs } from "./runners.ts";
import { sed } from "./sed.ts";
import { id, nproc, realpath, tput, uname, uuidgen } from "./system.ts";
import { tar } from "./tar.ts";
import { unzip, zip } from "./zip.ts";

/** The programs that just-bash lacks, or in which it differs from GNU in ways that scripts meet. */
export const PROGRAMS: ReadonlyMap<string, Program> = new Map(
  Object.entries({
    awk,
    base64,
    bc,
    cmp,
    cp,
    cut,
    date,
    dd,
    diff,
    du,
    echo: printBytes,
    egrep: grep,
    env,
    fgrep: grep,
    find,
    flock,
    grep,
    gunzip: gzip,
    gzip,
    head: headOrTail,
    id,
    jq,
    md5sum: checksum,
    mkdir,
    nohup,
    nproc,
    od,
    paste,
    printenv,
    printf: printBytes,
    realpath,
    rg,
    sed,
    sha1sum: checksum,
    sha256sum: checksum,
    sha512sum: checksum,
    shasum: checksum,
    sleep,
    sort,
    stat,
    tail: headOrTail,
    tar,
    test: ({ shell, args }) => shell.call("test", args, true),
    timeout,
    tput,
    tr,
    uname,
    uniq,
    unzip,
    uuidgen,
    wc,
    which,
    xargs,
    xxd,
    yes,
    zcat: gzip,
    zip,
    zipinfo: unzip,
  } satisfies Record<string, Program>),
);
