/** Hashes, key derivation and random values. The worker has no `crypto.subtle`, so the hashes are noble's. */
import { coded, unavailable } from "../errors.ts";
import type { Runtime } from "../runtime.ts";
import type { Any } from "../types.ts";
import { withCallback } from "./fs.ts";

const HASHES = [
  "md5",
  "ripemd160",
  "sha1",
  "sha224",
  "sha256",
  "sha384",
  "sha512",
  "sha3-256",
  "sha3-384",
  "sha3-512",
];
const MISSING =
  `createCipheriv createDecipheriv createSign createVerify sign verify generateKeyPair generateKeyPairSync
  createPrivateKey createPublicKey publicEncrypt privateDecrypt`.split(/\s+/);
/** The most that `getRandomValues` gives at once. */
const RANDOM_BYTES = 65_536;

export function createCrypto(runtime: Runtime): Any {
  const noble = () => runtime.builtins.library("hashes");
  const bytes = (data: unknown) => runtime.bytesOf(data);
  const hashNamed = (name: string) => {
    const known = HASHES.find((hash) => hash.replace("-", "") === name.toLowerCase().replace(/^rsa|-/g, ""));
    if (!known) throw coded("ERR_CRYPTO_INVALID_DIGEST", `Digest method not supported: ${name}`);
    return noble()[known.replace("-", "_")];
  };

  /** A stream only if it is used as one, since most hashes are not. */
  function digester(state: Any): Any {
    const methods = {
      update(this: unknown, data: unknown, encoding?: string) {
        state.update(runtime.bytesOf(data, encoding));
        return this;
      },
      digest: (encoding?: string) => runtime.present(state.digest(), encoding),
      copy: () => digester(state.clone()),
    };
    let stream: Any;
    return new Proxy(methods as Any, {
      get(_, key) {
        if (key in methods || key === "then") return (methods as Any)[key];
        stream ??= new runtime.streams.Transform({
          transform: (chunk: Uint8Array, _encoding: string, done: () => void) =>
            state.update(chunk) && done(),
          flush: (done: (error: null, digest: unknown) => void) => done(null, methods.digest()),
        });
        return stream[key]?.bind?.(stream) ?? stream[key];
      },
    });
  }

  function randomFillSync<T extends ArrayBufferView>(target: T): T {
    const random = runtime.effect("random bytes", () => {
      const made = new Uint8Array(target.byteLength);
      for (let at = 0; at < made.length; at += RANDOM_BYTES)
        crypto.getRandomValues(made.subarray(at, at + RANDOM_BYTES));
      return made;
    });
    bytes(target).set(random);
    return target;
  }
  const randomBytes = (size: number) => randomFillSync(runtime.Buffer.alloc(size));
  function randomUUID(): string {
    const id = randomBytes(16);
    id.writeUInt8((id.readUInt8(6) & 0x0f) | 0x40, 6);
    id.writeUInt8((id.readUInt8(8) & 0x3f) | 0x80, 8);
    return id.toString("hex").replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  }
  function randomInt(first: number, second?: number): number {
    const [min, range] = second === undefined ? [0, first] : [first, second - first];
    if (!(range >= 1 && range <= 2 ** 48))
      throw coded("ERR_OUT_OF_RANGE", 'The value of "max" is out of range.');
    for (;;) {
      const drawn = randomBytes(6).readUIntBE(0, 6);
      if (drawn < 2 ** 48 - (2 ** 48 % range)) return min + (drawn % range);
    }
  }
  const pbkdf2Sync = (password: unknown, salt: unknown, c: number, dkLen: number, digest: string) =>
    runtime.present(noble().pbkdf2(hashNamed(digest), bytes(password), bytes(salt), { c, dkLen }));
  const scryptSync = (password: unknown, salt: unknown, dkLen: number, { N = 16_384, r = 8, p = 1 } = {}) =>
    runtime.present(noble().scrypt(bytes(password), bytes(salt), { N, r, p, dkLen }));
  const subtle = {
    digest: async (algorithm: Any, data: unknown) =>
      hashNamed(algorithm.name ?? algorithm)(bytes(data)).buffer,
  };
  const webcrypto = { getRandomValues: randomFillSync, randomUUID, subtle };

  return {
    ...Object.fromEntries(
      MISSING.map((name) => [
        name,
        unavailable(`crypto.${name}`, "Only hashes, key derivation and random values are."),
      ]),
    ),
    ...webcrypto,
    webcrypto,
    getHashes: () => [...HASHES],
    createHash: (name: string) => digester(hashNamed(name).create()),
    createHmac: (name: string, key: unknown) => digester(noble().hmac.create(hashNamed(name), bytes(key))),
    hash: (name: string, data: unknown, encoding = "hex") =>
      runtime.present(hashNamed(name)(bytes(data)), encoding),
    randomBytes: (size: number, done?: unknown) =>
      done ? withCallback(runtime, randomBytes)(size, done) : randomBytes(size),
    randomFillSync,
    randomInt,
    pbkdf2Sync,
    pbkdf2: withCallback(runtime, pbkdf2Sync),
    scryptSync,
    scrypt: withCallback(runtime, scryptSync),
    timingSafeEqual(a: unknown, b: unknown) {
      const [left, right] = [bytes(a), bytes(b)];
      if (left.length !== right.length)
        throw coded("ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH", "Input buffers must have the same byte length");
      return (
        left.reduce((difference, byte, index) => difference | (byte ^ (right[index] as number)), 0) === 0
      );
    },
  };
}
