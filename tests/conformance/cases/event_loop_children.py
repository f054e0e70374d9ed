import asyncio
import sys
from asyncio.subprocess import PIPE


async def main():
    shell = await asyncio.create_subprocess_shell("tr a-z A-Z; exit 2", stdin=PIPE, stdout=PIPE)
    print(await shell.communicate(b"quiet"), shell.returncode)
    code = "import time; print('up', flush=True); time.sleep(60)"
    python = await asyncio.create_subprocess_exec(sys.executable, "-c", code, stdout=PIPE)
    print(await python.stdout.readline())
    python.kill()
    print(await python.wait())
    print(await asyncio.to_thread(asyncio.run, asyncio.sleep(0, "a loop in a thread")))


asyncio.run(main())
