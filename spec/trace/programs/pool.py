# A pool of processes after a serial phase. `work` is as in work.h.
import multiprocessing
import os
import time


def work(ms):
    seconds = ms * float(os.environ.get("SCALE", 1)) / 1e3
    if "TWIN" in os.environ:
        return time.sleep(seconds)
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        sum(range(1000))


if __name__ == "__main__":
    work(500)
    with multiprocessing.Pool(int(os.environ.get("WORKERS", os.cpu_count()))) as pool:
        pool.map(work, [100] * 32, 1)
