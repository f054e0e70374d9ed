"""`dbm`, and so `shelve`, in the file format of CPython's default, `dbm.sqlite3`. Pyodide omits it."""

import os
import sqlite3
from collections.abc import Iterator, MutableMapping
from pathlib import Path
from typing import Any

MODES = {"r": "ro", "w": "rw", "c": "rwc", "n": "rwc"}
KEY = "key = CAST(? AS BLOB)"


class DatabaseError(OSError):
    pass


error = (DatabaseError, OSError)


class Database(MutableMapping[Any, Any]):
    def __init__(self, path: Path, flag: str) -> None:
        try:
            self._connection = sqlite3.connect(
                f"{path.as_uri()}?mode={MODES[flag]}", uri=True, autocommit=True
            )
        except sqlite3.Error as cause:
            raise DatabaseError(
                f"{path} cannot be opened; the flags 'c' and 'n' create a database"
            ) from cause
        if flag in "cn":
            self._run("CREATE TABLE IF NOT EXISTS Dict (key BLOB UNIQUE NOT NULL, value BLOB NOT NULL)")

    def _run(self, statement: str, *values: Any) -> sqlite3.Cursor:
        try:
            return self._connection.execute(statement, values)
        except sqlite3.Error as cause:
            raise DatabaseError(str(cause)) from None

    def __getitem__(self, key: Any) -> bytes:
        for (value,) in self._run(f"SELECT value FROM Dict WHERE {KEY}", key).fetchall():
            return value
        raise KeyError(key)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._run("REPLACE INTO Dict VALUES (CAST(? AS BLOB), CAST(? AS BLOB))", key, value)

    def __delitem__(self, key: Any) -> None:
        if not self._run(f"DELETE FROM Dict WHERE {KEY}", key).rowcount:
            raise KeyError(key)

    def __iter__(self) -> Iterator[bytes]:
        return (key for (key,) in self._run("SELECT key FROM Dict").fetchall())

    def __len__(self) -> int:
        return self._run("SELECT COUNT(*) FROM Dict").fetchone()[0]

    def keys(self) -> Any:
        return list(self)

    def close(self, *_: object) -> None:
        self._connection.close()

    def __enter__(self) -> "Database":
        return self

    __exit__ = close


def open(file: Any, flag: str = "r", mode: int = 0o666) -> Database:
    if flag not in MODES:
        raise ValueError(f"Flag must be one of 'r', 'w', 'c', or 'n', not {flag!r}")
    path = Path(os.fsdecode(file)).absolute()
    if flag == "n":
        path.unlink(missing_ok=True)
    return Database(path, flag)
