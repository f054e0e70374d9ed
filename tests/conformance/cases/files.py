import atexit
import ctypes
import fcntl
import mmap
import os
import pathlib
import shutil
import sqlite3
import tempfile

with tempfile.TemporaryDirectory() as scratch, tempfile.NamedTemporaryFile("w+") as named:
    fcntl.flock(named, fcntl.LOCK_EX | fcntl.LOCK_NB)
    print("mapped", file=named, flush=True)
    with mmap.mmap(named.fileno(), 0) as mapped:
        mapped[:1] = b"M"
    os.makedirs(f"{scratch}/tree/inner")
    os.link(named.name, f"{scratch}/tree/inner/a.txt")
    shutil.copytree(f"{scratch}/tree", "copy")
    for kind in ("zip", "gztar"):
        shutil.unpack_archive(shutil.make_archive(f"{scratch}/packed", kind, "copy"), kind)
        print(pathlib.Path(kind, "inner/a.txt").read_text())
        shutil.rmtree(kind)
print(os.path.exists(scratch), shutil.which("no-such-program"), bool(shutil.which("sort")))

for mode in ("delete", "wal"):
    with sqlite3.connect(f"{mode}.db") as database:
        database.execute(f"pragma journal_mode={mode}")
        database.execute("create table t as select 42")
    print(sqlite3.connect(f"{mode}.db").execute("select * from t").fetchall())

for fail in (lambda: open("missing"), lambda: os.mkdir("copy"), lambda: os.rmdir("copy")):  # noqa: SIM115
    try:
        fail()
    except OSError as error:
        print(error)

pathlib.Path("a").touch()
os.rename("a", "b")
os.system("mv b a")
os.rename("a", "b")
for _ in range(2):
    os.unlink("b")
    os.symlink("你好", "b")
print(os.lstat("b").st_size, os.readlink(f"/proc/self/fd/{os.pipe()[0]}")[:5])
os.unlink("b")
try:
    ctypes.CDLL("libnone.so")
except OSError as error:
    print("find dynamic library" in str(error) or "No such file" in str(error))

unclosed = open("out.txt", "w")  # noqa: SIM115
unclosed.write("never closed\n")
atexit.register(print, "at exit")
