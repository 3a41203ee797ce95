"""Every error that the service answers, in one shape. None repeats the text that was sent."""

from collections.abc import Sequence
from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

# The kinds for 413, 429 and 503 are those of text-embeddings-inference.
_KINDS = {
    401: "unauthorised",
    403: "forbidden",
    404: "not_found",
    408: "timeout",
    429: "overloaded",
    500: "backend",
    503: "unhealthy",
    507: "backend",
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}
_MEANINGS = {
    401: "The API key is missing or wrong.",
    403: "The request came from another site's page, or under an unknown host name.",
    408: "The body did not arrive in time.",
    413: "The request is larger than a limit.",
    415: "The body has the wrong `Content-Type`.",
    422: "The request cannot be read.",
    429: "The service is busy. Try again after `Retry-After` seconds.",
    507: "The service's disk is full.",
}


class Problem(BaseModel):
    """Why a request was refused."""

    error: str = Field(description="The cause and the fix.")
    error_type: str = Field(description="A fixed name for the kind of error, such as `validation` or `overloaded`.")


class Refusal(HTTPException):
    """A request that will not be served, with its status and a sentence for the caller."""

    def __init__(self, status: int, cause: str) -> None:
        super().__init__(status, cause, _HEADERS.get(status))


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """OpenAPI's description of some refusals."""
    return {status: {"model": Problem, "description": _MEANINGS[status]} for status in statuses}


def as_response(error: HTTPException) -> JSONResponse:
    """The answer to a refusal, ours or the framework's."""
    problem = Problem(error=error.detail, error_type=_KINDS.get(error.status_code, "validation"))
    return JSONResponse(problem.model_dump(), error.status_code, error.headers)


async def answer_refusal(_request: Request, error: HTTPException) -> JSONResponse:
    """FastAPI's handler for refusals."""
    return as_response(error)


async def answer_invalid(_request: Request, error: RequestValidationError) -> JSONResponse:
    """FastAPI's handler for a query of the wrong shape. Its own would send the input back."""
    fault = error.errors()[0]
    return as_response(Refusal(422, describe_fault(fault["loc"][1:], fault["type"], fault["msg"])))


def describe_fault(place: Sequence[str | int], kind: str, message: str) -> str:
    """One of pydantic's errors as a sentence that says where it is."""
    if kind in ("extra_forbidden", "invalid_key"):  # the field's name is the caller's text too
        place, message = place[:-1], "Has an unknown field. Check the spelling against /docs"
    elif kind == "model_type":
        message = "Input should be an object"
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place)
    return f"{path.removeprefix('.') or 'request'}: {message}."
