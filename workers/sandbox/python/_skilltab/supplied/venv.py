"""A virtual environment whose programs are the sandbox's own, so that set-up steps work as written."""

import argparse
import shlex
from pathlib import Path
from typing import Any


def create(env_dir: Any, *args: object, **options: object) -> None:
    root = Path(env_dir).absolute()
    (root / "bin").mkdir(parents=True, exist_ok=True)
    (root / "pyvenv.cfg").write_text("home = /usr/bin\ninclude-system-site-packages = true\n")
    activate = f"export VIRTUAL_ENV={shlex.quote(str(root))}\ndeactivate() {{ unset VIRTUAL_ENV; }}\n"
    (root / "bin/activate").write_text(activate)
    for name in ("python", "python3", "pip", "pip3"):
        (root / "bin" / name).write_text(f'#!/bin/sh\n/usr/bin/{name} "$@"\n')
        (root / "bin" / name).chmod(0o755)


class EnvBuilder:
    def __init__(self, *args: object, **options: object) -> None:
        self.create = create


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="venv", description=__doc__)
    parser.add_argument("dirs", metavar="ENV_DIR", nargs="+")
    parser.add_argument("--prompt")
    for folder in parser.parse_known_args()[0].dirs:
        create(folder)
