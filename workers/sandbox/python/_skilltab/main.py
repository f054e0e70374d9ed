"""Runs one program as the `python` command would, from its arguments to its exit code."""

import atexit
import builtins
import gc
import io
import json
import os
import sys
import threading
import time
import warnings
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import Any

from . import compat, errors, host, options, streams, tasks
from .packages import finder

compat.install()

# CPython loads these before it looks in a script's folder, so a file there cannot stand in for them.
UNSHADOWED = {
    "abc",
    "codecs",
    "encodings",
    "genericpath",
    "io",
    "os",
    "posixpath",
    "site",
    "stat",
    "zipimport",
}


def main(worker: Any) -> int:
    host.worker = worker
    start = json.loads(worker.start)
    module = sys.modules["__main__"] = ModuleType("__main__")
    module.__dict__["__builtins__"] = builtins
    try:
        prepare(start)
        run(options.parse(start["argv"]), module, start.get("skillDir"), start["asSkill"])
        code = 0
    except BaseException as error:
        code = errors.report(error)
    return finish(module, code)


def prepare(start: dict[str, Any]) -> None:
    """Undoes what every restore of one snapshot would otherwise share."""
    os.environ.clear()
    os.environ.update(start["env"])
    sys.executable = "/usr/bin/python3"
    sys.orig_argv = start["argv"]
    sys.excepthook = sys.__excepthook__ = errors.show_exception
    errors.use_linux_numbers()
    time.tzset()
    tasks.enter_stack()
    if start["canBeStopped"]:
        tasks.take_turns()
    if start["hasLiveInput"]:
        sys.stdin = sys.__stdin__ = streams.open_descriptor(0, encoding="utf-8", closefd=False)
    # As CPython does under LANG=C.UTF-8, so that bytes which are not text pass through.
    for stream in (sys.stdin, sys.stdout):
        stream.reconfigure(errors="surrogateescape")  # pyright: ignore[reportAttributeAccessIssue]
    if "random" in sys.modules:
        sys.modules["random"].seed()
    if "logging" in sys.modules:
        sys.modules["logging"].__dict__["_startTime"] = time.time_ns()


def run(given: options.Options, module: ModuleType, skill_dir: str | None, as_skill: bool) -> None:
    if given.mode == "version":
        print(f"Python {sys.version.split()[0]}")
        return
    if "u" in given.flags or os.environ.get("PYTHONUNBUFFERED"):
        assert isinstance(sys.stdout, io.TextIOWrapper)
        sys.stdout.reconfigure(line_buffering=True)
    warnings._processoptions(given.warnings)  # pyright: ignore[reportAttributeAccessIssue]
    sys.argv = [{"command": "-c", "module": "-m"}.get(given.mode, given.target), *given.args]

    script = find_script(given.target) if given.mode == "script" else None
    set_path(first_path(given, script, skill_dir, as_skill), skill_dir)
    packages = finder.install(script, skill_dir)
    if given.mode == "module" or (script and os.path.isdir(script)):
        import runpy

        name = given.target if given.mode == "module" else "__main__"
        runpy._run_module_as_main(name, given.mode == "module")  # pyright: ignore[reportAttributeAccessIssue]
        return
    if script:
        with open(script, "rb") as file:
            source, filename = file.read(), script
        module.__dict__.update(
            __file__=script, __cached__=None, __loader__=SourceFileLoader("__main__", script)
        )
    else:
        import linecache

        is_command = given.mode == "command"
        source, filename = (given.target, "<string>") if is_command else (sys.stdin.read(), "<stdin>")
        packages.typed_source = source
        if is_command:
            linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
        else:
            module.__file__ = filename
    optimize = min(given.flags.count("O"), 2)
    code = compile(source, filename, "exec", dont_inherit=True, optimize=optimize)
    if mark := os.environ.pop("SKILLTAB_RESULT_MARK", None):
        from . import typed

        typed.call(code, module, mark)
    else:
        exec(code, module.__dict__)


def find_script(typed: str) -> str:
    path = host.worker.findScript(typed)
    if path:
        return path
    if os.path.isfile(os.path.join(typed, "__main__.py")):
        return os.path.abspath(typed)
    if typed in ("/dev/stdin", "/dev/fd/0"):
        return "/dev/stdin"
    reason = "[Errno 2] No such file or directory"
    print(f"python3: can't open file {os.path.abspath(typed)!r}: {reason}", file=sys.stderr)
    raise SystemExit(2)


def first_path(
    given: options.Options, script: str | None, skill_dir: str | None, as_skill: bool
) -> list[str]:
    if "I" in given.flags or "P" in given.flags:
        return []
    if script:
        return [script if os.path.isdir(script) else os.path.dirname(script)]
    cwd = os.getcwd()
    # With a skill's rights, no module may come from where the model can write.
    here = (
        [] if as_skill and cwd.startswith(("/workspace", "/tmp")) else [cwd if given.mode == "module" else ""]
    )
    if given.mode == "module" and skill_dir and cwd == "/workspace":
        held = os.path.join(skill_dir, *given.target.split("."))
        if os.path.isdir(held) or os.path.isfile(f"{held}.py"):
            return [skill_dir, *here]
    return here


def set_path(first: list[str], skill_dir: str | None) -> None:
    first += [os.path.abspath(path) for path in os.environ.get("PYTHONPATH", "").split(":") if path]
    # Skills are written to run from their own folder, where `import scripts.x` works.
    sys.path[:] = [*first, *filter(None, sys.path), *filter(None, [skill_dir])]
    # A module that the snapshot loaded ahead must not hide the script's own file of that name.
    for folder in first:
        for name in sys.modules.keys() & shadowing_names(folder or "."):
            for loaded in [key for key in sys.modules if key == name or key.startswith(f"{name}.")]:
                del sys.modules[loaded]


def shadowing_names(folder: str) -> set[str]:
    try:
        names = os.listdir(folder)
    except OSError:
        return set()
    modules = {name.removesuffix(".py") for name in names if name.endswith(".py")}
    packages = {name for name in sys.modules.keys() & names if os.path.isfile(f"{folder}/{name}/__init__.py")}
    return (modules | packages) - UNSHADOWED - {"__main__", *sys.builtin_module_names}


def flush(file: Any) -> None:
    try:
        file.flush()
    except (AttributeError, OSError, ValueError):
        return


def finish(module: ModuleType, code: int) -> int:
    """What CPython does at exit, less the tearing down of an interpreter that is thrown away."""
    threading._shutdown()  # pyright: ignore[reportAttributeAccessIssue]
    atexit._run_exitfuncs()  # pyright: ignore[reportAttributeAccessIssue]
    flush(sys.stdout)
    release(module)
    if host.worker.hasFilesOpenForWriting():
        # Buffers first: the collector may close a file before the wrapper that still holds its data.
        for file in reversed([item for item in gc.get_objects() if isinstance(item, io.IOBase)]):
            flush(file)
        for other in reversed(list(sys.modules.values())):
            if not str(getattr(other, "__file__", None) or "/lib/").startswith(("/lib/", "/usr/lib/")):
                release(other)
        gc.collect()
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        flush(stream)
    return code


def release(module: ModuleType) -> None:
    """Drops the module's objects that have a finaliser, last made first, while the rest is still there."""
    names = module.__dict__
    for name in reversed([name for name, value in names.items() if hasattr(type(value), "__del__")]):
        if names[name] is not sys.stdout and names[name] is not sys.stderr:
            names[name] = None
