"""Timing a command, and its peak memory, for the benchmarks of files."""

import json
import subprocess
import sys
from dataclasses import dataclass

# A child's peak memory starts from its parent's, so the command is run by a parent that holds nothing.
_LEAN_PARENT = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
output = subprocess.run(sys.argv[1:], check=True, stdout=subprocess.PIPE, text=True).stdout
seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
print(json.dumps([seconds, usage.ru_utime + usage.ru_stime, megabytes, output]))
"""


@dataclass(frozen=True)
class Measured:
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


def run_python(*arguments: object) -> Measured:
    """Run Python with these arguments, from its start to its exit."""
    command = [sys.executable, "-c", _LEAN_PARENT, sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return Measured(*json.loads(done.stdout))
