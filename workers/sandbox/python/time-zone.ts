/** Local time for the C library. Emscripten knows only the browser's zone, and a snapshot only that of its day. */
import type { PyodideModule } from "./module.ts";

interface Clock extends PyodideModule {
  /** From build/sandbox/pyodide-patches.ts: what Emscripten uses in place of `Date`. */
  LocalDate: unknown;
  HEAP32: Int32Array;
  _tzname: number;
  _timezone: number;
  _daylight: number;
}

const MINUTE_MS = 60_000;
const NAME_BYTES = 16;

function zoneName(locale: string, timeZone: string, timeZoneName: "short" | "longOffset") {
  const format = new Intl.DateTimeFormat(locale, { timeZone, timeZoneName });
  return (time: number) =>
    format.formatToParts(time).find(({ type }) => type === "timeZoneName")?.value ?? "";
}

/** How far a zone is behind UTC at a given time. Throws a RangeError for an unknown zone. */
export function minutesWest(zone: string): (time: number) => number {
  const offsetText = zoneName("en-US", zone, "longOffset");
  return (time) => {
    const [, sign, hours = 0, minutes = 0] = /([+-])(\d+):(\d+)/.exec(offsetText(time)) ?? [];
    return (sign === "+" ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
  };
}

/** The part of `Date` that Emscripten uses, in another zone. */
function dateIn(zone: string): typeof Date {
  const west = minutesWest(zone);
  class LocalDate extends Date {
    constructor(first = Date.now(), ...rest: number[]) {
      const wall = Date.UTC(first, ...rest);
      super(rest.length > 0 ? wall + west(wall + west(wall) * MINUTE_MS) * MINUTE_MS : first);
    }
    override getTimezoneOffset(): number {
      return west(this.getTime());
    }
  }
  for (const part of ["FullYear", "Month", "Date", "Day", "Hours", "Minutes", "Seconds"] as const) {
    LocalDate.prototype[`get${part}`] = function (this: Date) {
      return new Date(this.getTime() - this.getTimezoneOffset() * MINUTE_MS)[`getUTC${part}`]();
    };
  }
  return LocalDate as typeof Date;
}

/** Such as CET where the browser knows one, else +0530 or -03, as the time zone database has it. */
function abbreviation(date: Date, zone: string | undefined): string {
  const known = zone && ["en-US", "en-GB"].map((locale) => zoneName(locale, zone, "short")(date.getTime()));
  const east = -date.getTimezoneOffset();
  const digits = String(Math.floor(Math.abs(east) / 60) * 100 + (Math.abs(east) % 60)).padStart(4, "0");
  const numeric = east === 0 ? "UTC" : `${east < 0 ? "-" : "+"}${digits.replace(/00$/, "")}`;
  return (known || []).find((name) => /^[A-Z]+$/.test(name)) ?? numeric;
}

/** Follows `TZ`, or the browser without it. Gives `time.timezone`, `time.altzone` and both names. */
export function setTimeZone(module: PyodideModule, tz: string | undefined): [number, number, ...string[]] {
  const clock = module as Clock;
  const zone = tz?.replace(/^:/, "");
  let LocalDate = Date;
  try {
    if (zone !== undefined) LocalDate = dateIn(zone);
  } catch {
    // As in the C library.
    return setTimeZone(module, "UTC");
  }
  clock.LocalDate = LocalDate;
  const year = new Date().getUTCFullYear();
  const seasons = [new LocalDate(year, 0, 1), new LocalDate(year, 6, 1)].sort(
    (a, b) => b.getTimezoneOffset() - a.getTimezoneOffset(),
  );
  const [standard = 0, summer = 0] = seasons.map((date) => date.getTimezoneOffset() * 60);
  const names = seasons.map((date) => abbreviation(date, zone));
  clock.HEAP32[clock._timezone / 4] = standard;
  clock.HEAP32[clock._daylight / 4] = Number(standard !== summer);
  for (const [index, name] of names.entries()) {
    const bytes = new TextEncoder().encode(name.padEnd(NAME_BYTES, "\0"));
    clock.HEAPU8.set(bytes, clock.HEAP32[clock._tzname / 4 + index]);
  }
  return [standard, summer, ...names];
}
