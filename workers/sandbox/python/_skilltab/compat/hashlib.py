import hashlib
from typing import Any

from .. import host


def pbkdf2_hmac(
    hash_name: str, password: bytes, salt: bytes, iterations: int, dklen: int | None = None
) -> bytes:
    """RFC 8018, section 5.2."""
    inner, outer = hashlib.new(hash_name), hashlib.new(hash_name)
    key, salt = memoryview(password).tobytes(), memoryview(salt).tobytes()
    length = outer.digest_size if dklen is None else dklen
    if iterations < 1 or length < 1:
        raise ValueError(f"{'iteration value' if iterations < 1 else 'key length'} must be greater than 0.")
    if len(key) > inner.block_size:
        key = hashlib.new(hash_name, key).digest()
    inner.update(bytes(byte ^ 0x36 for byte in key.ljust(inner.block_size, b"\0")))
    outer.update(bytes(byte ^ 0x5C for byte in key.ljust(inner.block_size, b"\0")))
    derived = b""
    for index in range(1, (length - 1) // outer.digest_size + 2):
        last, block = salt + index.to_bytes(4), 0
        for _ in range(iterations):
            first, second = inner.copy(), outer.copy()
            first.update(last)
            second.update(first.digest())
            last = second.digest()
            block ^= int.from_bytes(last)
        derived += block.to_bytes(outer.digest_size)
    return derived[:length]


def scrypt(
    password: bytes, *, salt: bytes, n: int, r: int, p: int, maxmem: int = 0, dklen: int = 64
) -> bytes:
    if n < 2 or n & (n - 1):
        raise ValueError("n must be a power of 2.")
    if min(r, p, dklen) < 1 or 128 * r * (n + p + 2) > (maxmem or 32 * 1024 * 1024):
        raise ValueError("Invalid parameter combination for n, r, p, maxmem.")
    return bytes.fromhex(
        host.worker.scrypt(memoryview(password).hex(), memoryview(salt).hex(), n, r, p, dklen)
    )


def mend(module: Any) -> None:
    module.pbkdf2_hmac = pbkdf2_hmac
    module.scrypt = scrypt
