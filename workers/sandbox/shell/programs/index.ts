import { expr, file, mkdir } from "./adapters.ts";
import { awk } from "./awk/index.ts";
import { bc } from "./bc.ts";
import { base64, cat, checksum, cmp, dd, headOrTail, od, tee, xxd, yes } from "./binary.ts";
import type { Program } from "./call.ts";
import { cut, tr } from "./characters.ts";
import { date } from "./date.ts";
import { diff } from "./diff.ts";
import { cp, du, ln, mv, rm, stat, touch, which } from "./file-tools.ts";
import { find } from "./find.ts";
import { grep } from "./grep.ts";
import { gzip } from "./gzip.ts";
import { jq } from "./jq.ts";
import { column, paste, uniq, wc } from "./lines.ts";
import { ls } from "./ls.ts";
import { echo, printf, seq } from "./printf.ts";
import { rg } from "./rg.ts";
import { env, flock, nohup, printenv, sleep, timeout, xargs } from "./runners.ts";
import { sed } from "./sed.ts";
import { sort } from "./sort.ts";
import { id, nproc, realpath, tput, uname, uuidgen } from "./system.ts";
import { tar } from "./tar.ts";
import { unzip, zip } from "./zip.ts";

/** The programs that just-bash lacks, or in which it differs from GNU in ways that scripts meet. */
export const PROGRAMS: ReadonlyMap<string, Program> = new Map(
  Object.entries({
    awk,
    base64,
    bc,
    cat,
    cmp,
    column,
    cp,
    cut,
    date,
    dd,
    diff,
    du,
    echo,
    egrep: grep,
    env,
    expr,
    fgrep: grep,
    file,
    find,
    flock,
    grep,
    gunzip: gzip,
    gzip,
    head: headOrTail,
    id,
    jq,
    ln,
    ls,
    md5sum: checksum,
    mkdir,
    mv,
    nohup,
    nproc,
    od,
    paste,
    printenv,
    printf,
    realpath,
    rg,
    rm,
    sed,
    seq,
    sha1sum: checksum,
    sha256sum: checksum,
    sha512sum: checksum,
    shasum: checksum,
    sleep,
    sort,
    stat,
    tail: headOrTail,
    tar,
    tee,
    test: ({ shell, args }) => shell.call("test", args, true),
    timeout,
    touch,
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
