"""Health, model information and metrics."""

from typing import Any, Literal

from fastapi import FastAPI
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel, Field

from biisca import __version__
from biisca.detection.detector import Detector
from biisca.service.batching import Batcher
from biisca.service.classifying import LABELS
from biisca.service.metrics import Metrics
from biisca.service.refusals import documented
from biisca.service.settings import Limits


class Health(BaseModel):
    """The service listens only once its model is loaded, so any answer means that it is ready."""

    status: Literal["ok"] = "ok"


class Info(BaseModel):
    """The model and the limits. Fields that text-embeddings-inference also has bear its names."""

    version: str = Field(description="biisca's version.")
    model_id: str = Field(description="The model's name.")
    model_label: str = Field(description="`NAME#FINGERPRINT@BASE_RATE`, as in the `sarcasm_model` column of files.")
    model_type: dict[str, Any] = Field(description="The labels of `/predict`.")
    base_rate: float = Field(description="The share of sarcasm that the probabilities assume.")
    turns: int = Field(description="How many turns of a context the model reads.")
    max_client_batch_size: int = Field(description="Pairs in one request.")
    max_explained: int = Field(description="Pairs in one request with `explain`.")
    max_queue: int = Field(description="Pairs accepted and not yet scored.")
    max_body_bytes: int = Field(description="The size of a JSON body.")
    max_upload_bytes: int = Field(description="The size of a file.")


def add_monitoring(app: FastAPI, detector: Detector, limits: Limits, batcher: Batcher, metrics: Metrics) -> None:
    """Add the routes."""
    numbers = {label: number for number, label in enumerate(LABELS)}
    about = Info(
        version=__version__,
        model_id=detector.name,
        model_label=detector.label,
        model_type={"classifier": {"id2label": dict(enumerate(LABELS)), "label2id": numbers}},
        base_rate=detector.base_rate,
        turns=detector.turns,
        max_client_batch_size=limits.max_batch,
        max_explained=batcher.max_explained,
        max_queue=limits.max_queue,
        max_body_bytes=limits.max_body_bytes,
        max_upload_bytes=limits.max_upload_bytes,
    )

    @app.head("/health", include_in_schema=False)
    @app.get("/health", openapi_extra={"security": []})
    async def health() -> Health:
        """Whether the service is up. It needs no key, and does not wait in the queue."""
        return Health()

    @app.get("/info", responses=documented(401, 403))
    async def info() -> Info:
        """Which model answers, and the limits."""
        return about

    @app.get("/metrics", response_class=PlainTextResponse, responses=documented(401, 403))
    async def prometheus_metrics() -> PlainTextResponse:
        """Counts of requests and pairs, the queue's length and the process's memory, for Prometheus."""
        return PlainTextResponse(metrics.exposition(), media_type=CONTENT_TYPE_LATEST)
