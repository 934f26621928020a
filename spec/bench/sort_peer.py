"""sort_peer.py FILE.npy prints NumPy's version, and the seconds of its second sort of the file."""
import sys
import time

import numpy

keys = numpy.load(sys.argv[1])
for _ in range(2):
    copy = keys.copy()
    start = time.perf_counter()
    copy.sort()
    seconds = time.perf_counter() - start
print(numpy.__version__, seconds)
