import os
import subprocess
import sys

import pytest
from hypothesis import settings

import biisca

pytest_plugins = ["tests.browser"]

# The networks in tests are tiny, and on a busy machine PyTorch's threads only wait for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def detector():
    return biisca.load("fast")


@pytest.fixture(scope="session")
def run_biisca():
    """Runs the real command in its own process."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "biisca", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, check=False, **options)

    return run
