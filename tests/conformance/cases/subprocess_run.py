import os
import pathlib
import subprocess
import sys
from subprocess import DEVNULL, PIPE, STDOUT, run

PYTHON = [sys.executable, "-c"]
BOTH = "import sys; print('out', flush=True); print('err', file=sys.stderr); sys.exit(3)"

done = run([*PYTHON, BOTH], capture_output=True, text=True)
print(done.returncode, done.stdout, done.stderr)
print(run([*PYTHON, BOTH], stdout=PIPE, stderr=STDOUT).stdout)
print(run("tr a-z A-Z | sort", shell=True, input="b\na\n", stdout=PIPE, encoding="utf-8").stdout)
print(subprocess.check_output(["cat"], input=bytes(range(256)) * 999) == bytes(range(256)) * 999)

os.mkdir("sub")
script = pathlib.Path("sub/where.py")
script.write_text("#!/usr/bin/env python3\nimport os\nprint(os.path.basename(os.getcwd()), os.environ['X'])")
script.chmod(0o755)
print(subprocess.check_output(["./where.py"], cwd=script.parent, env={**os.environ, "X": "é"}, text=True))

with open("log.txt", "w") as log:
    print("first", file=log, flush=True)
    run([*PYTHON, BOTH], stdout=log, stderr=DEVNULL)
    print("last", file=log)
with open("log.txt") as log:
    print(subprocess.check_output(["tail", "-n", "2"], stdin=log))

print("inherited:", flush=True)
run(["echo", "from the child"])
print(os.system("echo system; exit 2"), os.popen("echo popen").read())
print(subprocess.getstatusoutput("no-such-program 2>/dev/null"))

for argv, options in [(["no-such-program"], {}), (["ls"], {"cwd": "nowhere"}), (["false"], {"check": True})]:
    try:
        run(argv, **options)
    except (OSError, subprocess.CalledProcessError) as error:
        print(type(error).__name__, error)

sys.stdout.flush()
os.execvp("python3", ["python3", "-c", "print('replaced'); raise SystemExit(7)"])
