"""The NumPy peer of spec/bench/arrays.lua: array_peers.py N CALLS prints the seconds of one
evaluation, as the mean of a loop that follows an untimed one."""

import sys
import time

import numpy


def main(count, calls):
    generator = numpy.random.default_rng(1)
    x, y = generator.random(count), generator.random(count)
    for _ in range(2):
        start = time.perf_counter()
        for _ in range(calls):
            result = 2 * x - y / 3
    assert len(result) == count
    print((time.perf_counter() - start) / calls)


main(*map(int, sys.argv[1:]))
