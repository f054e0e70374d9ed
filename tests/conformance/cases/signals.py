import os
import re
import signal
import time


def expire(number, frame):
    raise TimeoutError(signal.Signals(number).name)


def count():
    while True:
        pass


signal.signal(signal.SIGALRM, expire)
for slow in (lambda: time.sleep(60), count, lambda: re.match("(a+)+b", "a" * 60)):
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        slow()
    except TimeoutError as error:
        print(error)
print(signal.alarm(30), signal.alarm(0))

signal.signal(signal.SIGUSR1, lambda *_: print("handled", flush=True))
os.kill(os.getpid(), signal.SIGUSR1)
os.kill(os.getpid(), signal.SIGTERM)
print("not reached")
