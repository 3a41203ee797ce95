"""The service, as an ASGI application."""

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from biisca import __version__
from biisca.detection.detector import Detector
from biisca.service.batching import Batcher
from biisca.service.classifying import add_classifying
from biisca.service.gate import Gate
from biisca.service.metrics import Metrics
from biisca.service.monitoring import add_monitoring
from biisca.service.pages import add_pages
from biisca.service.refusals import answer_invalid, answer_refusal
from biisca.service.scoring import add_scoring
from biisca.service.settings import Access, Limits
from biisca.service.uploads import add_uploads


def create_app(detector: Detector, access: Access, limits: Limits) -> FastAPI:
    """The API and its page over one detector."""
    metrics = Metrics()
    batcher = Batcher(detector, limits, metrics)
    app = FastAPI(
        title="biisca",
        summary="Tell whether a reply is sarcastic, given what it answers, and show why.",
        version=__version__,
        docs_url=None,  # FastAPI's two pages load their scripts from elsewhere
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={HTTPException: answer_refusal, RequestValidationError: answer_invalid},
        telemetry={"tracing": False, "metrics": False, "logs": False},  # its logs would quote refused input
    )
    app.add_middleware(Gate, access=access, limits=limits, metrics=metrics)
    add_scoring(app, batcher)
    add_classifying(app, batcher, detector.base_rate)
    add_uploads(app, detector, limits)
    add_monitoring(app, detector, limits, batcher, metrics)
    add_pages(app)
    if access.api_key is not None:
        description = app.openapi()
        description["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        description["security"] = [{"key": []}]
    return app
