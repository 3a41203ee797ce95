"""A real `biisca serve` on a free loopback port, for benchmarks and tests."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener

from biisca.service.settings import KEY_VARIABLE


@dataclass
class Service:
    process: subprocess.Popen
    port: int
    log: Path  # all that it has printed
    scratch: Path  # where it makes its temporary files

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def metric(self, name):
        """One line of `/metrics`, by its name and labels; 0 before its first count."""
        with build_opener(ProxyHandler({})).open(f"{self.url}/metrics", timeout=60) as response:
            found = re.search(rf"^{re.escape(name)} (\S+)$", response.read().decode(), re.MULTILINE)
        return float(found[1]) if found else 0.0


@contextmanager
def serving(*arguments, key=None):
    with TemporaryDirectory() as folder:
        log, scratch = Path(folder, "log"), Path(folder, "scratch")
        scratch.mkdir()
        environment = {name: value for name, value in os.environ.items() if name != KEY_VARIABLE}
        environment |= {"TMPDIR": str(scratch)} | ({KEY_VARIABLE: key} if key else {})
        command = [sys.executable, "-m", "biisca", "serve", "--port", "0", *map(str, arguments)]
        with log.open("wb") as output:
            process = subprocess.Popen(command, stdout=output, stderr=output, env=environment)
        try:
            yield Service(process, _port(process, log), log, scratch)
        finally:
            process.kill()
            process.wait()


def _port(process, log):
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        if found := re.search(r"http://\S+:(\d+) ", log.read_text(encoding="utf-8")):
            return int(found[1])
        time.sleep(0.02)
    raise RuntimeError(f"The service did not start: {log.read_text(encoding='utf-8')}")
