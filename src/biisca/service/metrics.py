"""What the service tells Prometheus."""

from collections import Counter as Tally
from collections.abc import Iterable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

from biisca.detection.results import Verdict

_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)
_PAIRS = (1, 2, 4, 8, 16, 32, 64, 128, 256)


class Metrics:
    """One service's counters, in a registry of their own."""

    def __init__(self) -> None:
        registry = self._registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Counter("biisca_requests", "Requests answered.", ["route", "status"], registry=registry)
        self._seconds = Histogram(
            "biisca_request_seconds", "Time to answer.", ["route"], buckets=_SECONDS, registry=registry
        )
        self._pairs = Counter("biisca_pairs", "Pairs scored, files apart.", ["status"], registry=registry)
        self._flagged = Counter("biisca_flagged", "Pairs found sarcastic, files apart.", registry=registry)
        self._batches = Histogram("biisca_batch_pairs", "Pairs scored together.", buckets=_PAIRS, registry=registry)
        self.queue = Gauge("biisca_queue_pairs", "Pairs accepted and not yet scored.", registry=registry)

    def count_request(self, route: str, status: int, seconds: float) -> None:
        """Note one answer."""
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)

    def count_batch(self, verdicts: Iterable[Verdict]) -> None:
        """Note pairs that were scored together."""
        outcomes = Tally((verdict.status, verdict.is_sarcastic) for verdict in verdicts)
        self._batches.observe(outcomes.total())
        for (status, is_sarcastic), count in outcomes.items():
            self._pairs.labels(status).inc(count)
            if is_sarcastic:
                self._flagged.inc(count)

    def exposition(self) -> bytes:
        """All of them in Prometheus's text format."""
        return generate_latest(self._registry)
