"""Runs a command, and prints what it used as the last line of standard error.

It is a small process of its own, because a child's peak memory starts at its parent's.
"""

import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    status = subprocess.run(sys.argv[1:], stderr=subprocess.STDOUT).returncode
    seconds, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    megabytes = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 10**6
    print(status, seconds, used.ru_utime + used.ru_stime, megabytes, file=sys.stderr)
