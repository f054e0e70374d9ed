/** `TZ`. The browser knows only its own zone, so the local half of `Date` is rebuilt; the realm undoes that. */
import { minutesWest } from "../python/time-zone.ts";
import type { Any } from "./types.ts";

const MINUTE_MS = 60_000;
const PARTS = ["FullYear", "Month", "Date", "Hours", "Minutes", "Seconds"];
/** A date alone is in UTC. */
const HAS_ZONE = /^\d{4}(-\d\d){0,2}$|Z$|\b(GMT|UTC|[ECMP][SD]T)|:\d\d(\.\d+)? ?[+-]\d\d/i;

const { getTimezoneOffset } = Date.prototype;
const LOCALE_FORMATS = (["", "Date", "Time"] as const).map((part) => Date.prototype[`toLocale${part}String`]);
const { DateTimeFormat } = Intl;

/** Gives the time that the arguments of `new Date` mean in that zone. As in Node, an unknown zone is UTC. */
export function useTimeZone(typed: string): (args: unknown[]) => number {
  let timeZone = typed.replace(/^:/, "");
  try {
    minutesWest(timeZone);
  } catch {
    timeZone = "UTC";
  }
  const offset = minutesWest(timeZone);
  const west = (time: number) => (Number.isNaN(time) ? time : offset(time) || 0);
  const fromWall = (wall: number) => wall + west(wall + west(wall) * MINUTE_MS) * MINUTE_MS;
  const wallOf = (date: Date): Any => new Date(date.getTime() - west(date.getTime()) * MINUTE_MS);
  const define = (name: string, method: (date: Date, ...args: Any[]) => unknown) => {
    (Date.prototype as Any)[name] = function (this: Date, ...args: unknown[]) {
      return method(this, ...args);
    };
  };
  for (const part of [...PARTS, "Day"]) define(`get${part}`, (date) => wallOf(date)[`getUTC${part}`]());
  for (const part of PARTS)
    define(`set${part}`, (date, ...args) => date.setTime(fromWall(wallOf(date)[`setUTC${part}`](...args))));
  define("getTimezoneOffset", (date) => west(date.getTime()));
  for (const format of LOCALE_FORMATS)
    define(format.name, (date, locales, options) => format.call(date, locales, { timeZone, ...options }));
  const zoneText = (date: Date, timeZoneName: "long" | "longOffset") =>
    new DateTimeFormat("en-US", { timeZone, timeZoneName }).format(date).replace(/^.*?, /, "");
  define("toDateString", (date) =>
    wallOf(date)
      .toUTCString()
      .replace(/, (\d+) (\w+) (\S+) .*/, " $2 $1 $3"),
  );
  define("toTimeString", (date) => {
    const offsetText = zoneText(date, "longOffset").replace(":", "").replace(/GMT$/, "GMT+0000");
    return `${wallOf(date).toUTCString().slice(-12, -4)} ${offsetText} (${zoneText(date, "long")})`;
  });
  define("toString", (date) =>
    Number.isNaN(date.getTime()) ? "Invalid Date" : `${date.toDateString()} ${date.toTimeString()}`,
  );
  const inZone = (_: unknown, [locales, options]: Any[]) =>
    new DateTimeFormat(locales, { timeZone, ...options });
  (Intl as Any).DateTimeFormat = new Proxy(DateTimeFormat, {
    construct: inZone,
    apply: (target, _, args) => inZone(target, args),
  });

  return (args) => {
    if (args.length > 1) return fromWall(Date.UTC(...(args as [number])));
    const date = new Date(args[0] as string);
    const isLocal = typeof args[0] === "string" && !HAS_ZONE.test(args[0]);
    return isLocal ? fromWall(date.getTime() - getTimezoneOffset.call(date) * MINUTE_MS) : date.getTime();
  };
}
