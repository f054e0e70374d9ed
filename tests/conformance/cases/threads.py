import queue
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed


def spin_for_ever():
    while True:
        time.sleep(0.01)


def count_for_ever():
    while True:
        counts[0] += 1


counts = [0]
threading.Thread(target=spin_for_ever, daemon=True).start()

jobs, results = queue.Queue(maxsize=2), []
consumer = threading.Thread(target=lambda: results.extend(job * 2 for job in iter(jobs.get, None)))
consumer.start()
for job in [*range(9), None]:
    jobs.put(job)
consumer.join()
print(results, consumer.is_alive())

local, barrier = threading.local(), threading.Barrier(3)


def work(number):
    local.number = number
    barrier.wait()
    return local.number, threading.current_thread().name.split("_")[0]


with ThreadPoolExecutor(3, "pool") as pool:
    print(list(pool.map(work, range(3))))
    print([repr(future.exception()) for future in as_completed([pool.submit(divmod, 1, 0)])])
    print(list(pool.map(lambda word: subprocess.check_output(["echo", word]), "abcd")))

lock = threading.Lock()
with lock:
    print(lock.acquire(timeout=0.01), threading.Event().wait(0.01))

fired = []
cancelled = threading.Timer(60, print, ["never"])
cancelled.start()
cancelled.cancel()
threading.Timer(0.05, fired.append, [True]).start()
threading.Thread(target=count_for_ever, daemon=True).start()
while not fired:
    pass
print("a busy loop gave way", counts[0] > 0)
threading.Timer(0.05, print, ["joined at exit"]).start()
