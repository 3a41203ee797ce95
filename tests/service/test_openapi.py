"""Schemathesis makes requests from the OpenAPI description, valid and not, and checks the answers against it."""

import subprocess
import sys
from importlib.util import find_spec

from tests.browser import require

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_no_request_gets_a_server_error_or_an_undescribed_answer(service, tmp_path):
    require(find_spec("schemathesis"), "Schemathesis")

    def run(*options):
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{service.url}/openapi.json", "--checks", CHECKS]
        command += ["--generation-deterministic", "--no-color", "--request-timeout", "60", *options]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=tmp_path, check=False)
        assert result.returncode == 0, result.stdout + result.stderr

    answered = [f'biisca_requests_total{{route="{route}",status="200"}}' for route in ("/v1/score", "/predict")]
    before = list(map(service.metric, answered))
    run("--exclude-path", "/v1/score-file", "--max-examples", "50")
    # Each file that is read starts a process.
    run("--include-path", "/v1/score-file", "--max-examples", "5", "--phases", "examples,fuzzing")
    assert all(service.metric(name) > count for name, count in zip(answered, before, strict=True))
