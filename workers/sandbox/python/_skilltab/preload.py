"""What the snapshot holds ready: the modules that most skill scripts import."""

import gc
import io
from importlib import import_module

MODULES = """
_skilltab.main argparse base64 collections copy csv dataclasses datetime decimal enum fnmatch functools glob
hashlib itertools json locale logging math pathlib random re runpy shlex shutil statistics string subprocess
tempfile textwrap traceback typing unicodedata urllib.parse uuid _colorize _strptime encodings.utf_8_sig
"""

for name in MODULES.split():
    import_module(name)

# A first parser compiles argparse's patterns and loads what it imports late.
parser = import_module("argparse").ArgumentParser()
parser.add_argument("file", nargs="?")
parser.add_argument("--option")
parser.parse_args(["--option", "value", "file"])
parser.print_help(io.StringIO())

gc.collect()
# The collector then skips these objects, at exit too.
gc.freeze()
