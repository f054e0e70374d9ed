import getpass
import os
import select
import stat
import sys

print(sys.stdin.isatty(), sys.stdout.isatty(), stat.S_ISFIFO(os.fstat(0).st_mode))
print(select.select([sys.stdin], [], [], 5)[0] == [sys.stdin])
print(input("Name: "), getpass.fallback_getpass(stream=sys.stderr), repr(sys.stdin.read()))
try:
    input()
except EOFError as error:
    print(error, flush=True)
sys.stdout.buffer.write("bytes: é\n".encode())
