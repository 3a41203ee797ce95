"""`biisca serve` as a real process on loopback."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import httpx
import pytest

from benchmarks.serving import serving

MANY_LINES = "What a lovely queue this is, SECRET.\n" * 400_000


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def start_upload(service, text):
    connection = HTTPConnection("127.0.0.1", service.port, timeout=60)
    connection.request("POST", "/v1/score-file?format=txt", text.encode())
    return connection


def is_scoring_a_file(service):
    return any(service.scratch.glob("biisca-upload-*/.biisca-draft-*"))


def is_clean(service):
    return not any(service.scratch.glob("biisca-*"))


def test_shutdown_finishes_what_was_accepted_and_nothing_is_logged():
    body = {"items": [{"reply": "What a lovely queue this is, SECRET. " * 9}] * 5000}
    with serving("--model", "fast", "--max-batch", 5000, "--max-queue", 5000) as service, ThreadPoolExecutor() as pool:
        httpx.post(f"{service.url}/SECRET?SECRET", trust_env=False)
        httpx.post(f"{service.url}/v1/score", json={"items": "SECRET"}, trust_env=False)
        upload = start_upload(service, "Lovely, SECRET.\n" * 100)
        wait_until(lambda: not is_clean(service))
        scoring = pool.submit(httpx.post, f"{service.url}/v1/score", json=body, timeout=60, trust_env=False)
        wait_until(lambda: service.metric("biisca_queue_pairs") or scoring.done())
        service.process.terminate()

        assert len(scoring.result().json()["results"]) == 5000
        with closing(upload):
            assert upload.getresponse().read().count(b"Lovely") == 100
        assert service.process.wait(60) == 0
        assert is_clean(service)
        (only_line,) = service.log.read_text().splitlines()
        assert only_line.startswith("Serving fast#")


def test_uploads_are_few_at_once_and_end_when_their_callers_leave(service):
    logged = service.log.read_text()
    with closing(start_upload(service, MANY_LINES)), closing(start_upload(service, MANY_LINES)):
        wait_until(lambda: len(list(service.scratch.glob("biisca-upload-*"))) == 2)
        assert httpx.post(f"{service.url}/v1/score-file", content="reply\na", trust_env=False).status_code == 429
        finished = service.metric('biisca_requests_total{route="/v1/score-file",status="200"}')
    wait_until(lambda: is_clean(service))
    assert service.metric('biisca_requests_total{route="/v1/score-file",status="200"}') == finished
    assert service.log.read_text() == logged


@pytest.mark.parametrize("signals", [[signal.SIGKILL], [signal.SIGTERM, signal.SIGINT]], ids=["killed", "hurried"])
def test_a_service_stopped_at_once_leaves_no_upload_and_no_traceback(signals):
    with serving("--model", "fast") as service, closing(start_upload(service, MANY_LINES)):
        wait_until(lambda: is_scoring_a_file(service))
        for one in signals:
            service.process.send_signal(one)
            time.sleep(0.2)
        service.process.wait(60)
        wait_until(lambda: is_clean(service))
        assert len(service.log.read_text().splitlines()) == 1


def test_a_port_in_use_is_one_line(service, run_biisca):
    result = run_biisca("serve", "--model", "fast", "--port", service.port)
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert "already in use" in line and "--port" in line
