import type { OWN_PROGRAMS } from "../names.ts";
import { bc } from "./bc.ts";
import { checksum, cmp, dd, head, xxd, yes } from "./binary.ts";
import type { Program } from "./call.ts";
import { gzip } from "./gzip.ts";
import { env, flock, nohup, printenv, sleep, timeout, xargs } from "./runners.ts";
import { id, nproc, realpath, tput, uname, uuidgen } from "./system.ts";
import { tar } from "./tar.ts";
import { unzip, zip } from "./zip.ts";

/** The programs that just-bash lacks, or that fail in its browser build. The type holds them to names.ts. */
export const PROGRAMS: ReadonlyMap<string, Program> = new Map(
  Object.entries({
    bc,
    cmp,
    dd,
    env,
    flock,
    gunzip: gzip,
    gzip,
    head,
    id,
    md5sum: checksum,
    nohup,
    nproc,
    printenv,
    realpath,
    sha1sum: checksum,
    sha256sum: checksum,
    sha512sum: checksum,
    shasum: checksum,
    sleep,
    tar,
    test: ({ shell, args }) => shell.call("test", args, true),
    timeout,
    tput,
    uname,
    unzip,
    uuidgen,
    xargs,
    xxd,
    yes,
    zcat: gzip,
    zip,
    zipinfo: unzip,
  } satisfies Record<(typeof OWN_PROGRAMS)[number], Program>),
);
