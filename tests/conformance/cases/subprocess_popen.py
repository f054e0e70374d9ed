import subprocess
import sys
from subprocess import PIPE, Popen

PYTHON = [sys.executable, "-u", "-c"]

with Popen(
    [*PYTHON, "import sys\nfor line in sys.stdin: print(int(line) ** 2)"], stdin=PIPE, stdout=PIPE
) as child:
    for number in (b"3\n", b"12\n"):
        child.stdin.write(number)
        child.stdin.flush()
        print(child.stdout.readline(), child.poll())
print(child.returncode)

source = Popen(["printf", "b\\na\\nb\\n"], stdout=PIPE)
unique = Popen(["sort", "-u"], stdin=source.stdout, stdout=PIPE, text=True)
source.stdout.close()
print(list(unique.stdout), source.wait(), unique.wait())

for argv in ([*PYTHON, "while True: pass"], ["sleep", "60"]):
    try:
        subprocess.run(argv, timeout=0.5, capture_output=True)
    except subprocess.TimeoutExpired as error:
        print("timed out after", error.timeout)

server = Popen([*PYTHON, "import time; print('ready'); time.sleep(60)"], stdout=PIPE, text=True)
print(server.stdout.readline())
server.terminate()
print(server.wait())

polled = Popen([*PYTHON, "import os; os._exit(4)"])
while polled.poll() is None:
    pass
print(polled.returncode, flush=True)
Popen(["echo", "outlived its parent"])
