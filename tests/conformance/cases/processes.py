import multiprocessing as mp
import sys
import time
from concurrent.futures import ProcessPoolExecutor


def grow(items):
    items.append(len(items))
    return items


def answer(connection, results, total):
    connection.send(connection.recv() * 2)
    connection.close()
    results.put(mp.current_process().name)
    with total.get_lock():
        total.value += 5
    sys.exit(3)


def record(shared, key):
    shared[key] = key * 2


if __name__ == "__main__":
    original = [7]
    with mp.Pool(2) as pool, mp.Manager() as manager:
        print(pool.map(grow, [original, []]), original, sorted(pool.imap_unordered(abs, [-2, 1])))
        try:
            pool.apply(divmod, (1, 0))
        except ZeroDivisionError as error:
            print(error)
        shared = manager.dict()
        pool.starmap(record, [(shared, 1), (shared, 2)])
        print(sorted(shared.items()))
    with ProcessPoolExecutor(2, mp.get_context("spawn")) as pool:
        print(list(pool.map(grow, [original, [1, 2]])), original)

    (ours, theirs), results, total = mp.Pipe(), mp.Queue(), mp.Value("i", 1)
    child = mp.Process(target=answer, args=(theirs, results, total), name="helper")
    child.start()
    theirs.close()
    ours.send(21)
    print(ours.recv(), results.get())
    child.join()
    print(child.exitcode, total.value, mp.current_process().name)

    sleeper = mp.Process(target=time.sleep, args=(60,))
    sleeper.start()
    sleeper.join(0.05)
    print(sleeper.is_alive())
    sleeper.terminate()
    sleeper.join()
    print(sleeper.exitcode)
