"""Bounds, batching and faults, with a detector that scores only when the test lets it."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import replace
from threading import Barrier, Event

import httpx
import pytest

from biisca.detection.detector import Detector
from biisca.service.app import create_app
from biisca.service.settings import Access, Limits

JSON = {"Content-Type": "application/json"}


class HeldDetector(Detector):
    def __init__(self, model):
        super().__init__(model, threads=1)
        self.busy, self.go, self.batches = Event(), Event(), []

    def predict_many(self, replies, contexts=None):
        self.batches.append(len(replies))
        self.busy.set()
        self.go.wait(60)
        if "SECRET" in replies:
            raise ValueError(f"cannot score {replies}")
        return super().predict_many(replies, contexts)


@pytest.fixture
def held(detector):
    return HeldDetector(detector.model)


def items(*replies):
    return {"items": [{"reply": reply} for reply in replies]}


@asynccontextmanager
async def busy_service(held, **limits):
    """A client of a service whose one thread is at work on one pair."""
    transport = httpx.ASGITransport(create_app(held, Access(), Limits(**limits)))
    async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
        first = asyncio.create_task(client.post("/v1/score", json=items("First.")))
        await asyncio.to_thread(held.busy.wait)
        try:
            yield client
        finally:
            held.go.set()
        assert (await first).status_code == 200


async def send_together(client, held, replies):
    """Each reply in a request of its own. Scoring goes on once all of them are queued or refused."""
    requests = [asyncio.create_task(client.post("/v1/score", json=items(reply))) for reply in replies]
    async with asyncio.timeout(60):
        while True:
            waiting = sum(not request.done() for request in requests)
            if f"biisca_queue_pairs {waiting + 1}.0" in (await client.get("/metrics")).text:
                break
            await asyncio.sleep(0.01)
    held.go.set()
    return await asyncio.gather(*requests)


def test_requests_that_wait_together_are_scored_together_and_not_mixed_up(held, detector):
    replies = [f"{'oh ' * number}what a treat" for number in range(20)]

    async def run():
        async with busy_service(held) as client:
            return await send_together(client, held, replies)

    probabilities = [response.json()["results"][0]["probability"] for response in asyncio.run(run())]
    assert held.batches == [1, 20]
    assert probabilities == pytest.approx(detector.probabilities(replies), abs=0.001)


@pytest.mark.parametrize("requests", [[["a", "b"]], [["a"], ["b"]]], ids=["one request", "two requests"])
def test_a_model_that_takes_one_pair_a_call_keeps_every_thread_busy(detector, requests):
    one_by_one = Detector(replace(detector.model, settings=replace(detector.model.settings, batch_size=1)), threads=2)
    both_running = Barrier(2, timeout=20)

    def run_graph(*arguments):
        both_running.wait()
        return detector.graph.run(*arguments)

    async def run():
        transport = httpx.ASGITransport(create_app(one_by_one, Access(), Limits()))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            return await asyncio.gather(*(client.post("/v1/score", json=items(*replies)) for replies in requests))

    one_by_one.graph.run = run_graph
    probabilities = [result["probability"] for response in asyncio.run(run()) for result in response.json()["results"]]
    assert probabilities == pytest.approx(detector.probabilities(["a", "b"]), abs=0.001)


def test_at_ten_times_its_queue_it_answers_429_and_recovers(held):
    async def run():
        async with busy_service(held, max_batch=8, max_queue=8) as client:
            flood = await send_together(client, held, ["Lovely."] * 80)
            return flood, await client.post("/v1/score", json=items(*["Lovely."] * 8))

    flood, afterwards = asyncio.run(run())
    refused = [response for response in flood if response.status_code != 200]
    assert len(refused) == 80 - 7
    assert {(one.status_code, one.json()["error_type"], one.headers["retry-after"]) for one in refused} == {
        (429, "overloaded", "1")
    }
    assert afterwards.status_code == 200


def test_a_fault_fails_one_request_only_and_its_text_is_not_logged(held, caplog):
    async def run():
        async with busy_service(held) as client:
            return await send_together(client, held, ["Fine.", "SECRET", "Good."])

    responses = asyncio.run(run())
    assert [response.status_code for response in responses] == [200, 500, 200]
    assert "ValueError" in caplog.text
    assert "SECRET" not in caplog.text + responses[1].text


@pytest.mark.parametrize("explain", [False, True])
def test_a_panic_in_the_tokeniser_is_answered_and_frees_its_room(detector, caplog, monkeypatch, explain):
    def panic(_contexts, replies):
        raise BaseException(replies)

    async def run():
        transport = httpx.ASGITransport(create_app(detector, Access(), Limits()))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client, asyncio.timeout(20):
            return await client.post("/v1/score", json=body), await client.get("/metrics")

    body = items("SECRET") | {"explain": explain}
    monkeypatch.setattr(detector.tokeniser, "encode", panic)
    response, metrics = asyncio.run(run())
    assert response.status_code == 500
    assert "biisca_queue_pairs 0.0" in metrics.text
    assert "in panic" in caplog.text
    assert "SECRET" not in caplog.text + response.text


def test_text_held_in_memory_is_bounded_over_all_requests(held):
    async def run():
        async with busy_service(held, max_body_bytes=1000, max_held_bytes=2000) as client:
            together = await send_together(client, held, ["word " * 170] * 5)
            return [*together, await client.post("/v1/score", json=items("word " * 170))]

    assert [response.status_code for response in asyncio.run(run())] == [200, 200, 429, 429, 429, 200]


def test_a_body_that_stalls_gets_408(held):
    async def stalling():
        yield b'{"items": '
        await asyncio.sleep(60)

    async def run():
        async with busy_service(held, body_seconds=0.05) as client:
            return await client.post("/v1/score", content=stalling(), headers=JSON)

    assert asyncio.run(run()).status_code == 408


@pytest.mark.parametrize(
    ("path", "most", "body"),
    [
        ("/v1/score", 64, lambda count: items(*["a"] * count)),
        ("/v1/score", 2, lambda count: items(*["a"] * count) | {"explain": True}),
        ("/predict", 64, lambda count: {"inputs": [["a"]] * count}),
    ],
)
def test_too_many_pairs_get_413_with_the_limit(client_with, path, most, body):
    client = client_with(max_batch=64, max_queue=64)
    assert client.post(path, json=body(most)).status_code == 200
    response = client.post(path, json=body(most + 1))
    assert response.status_code == 413
    assert f"the limit is {most}" in response.json()["error"]


@pytest.mark.parametrize("path", ["/v1/score", "/v1/score-file"])
@pytest.mark.parametrize("declares_length", [True, False])
def test_too_large_a_body_gets_413_whether_or_not_it_says_its_length(client_with, path, declares_length):
    body = b" " * 1_000_001
    client = client_with(max_body_bytes=1_000_000, max_upload_bytes=1_000_000)
    response = client.post(path, content=body if declares_length else iter([body]), headers=JSON)
    assert response.status_code == 413
    assert "1 MB" in response.json()["error"]
