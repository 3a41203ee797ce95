"""The route of the two requests that come by the thousand."""

import json
from collections.abc import Callable, Coroutine
from typing import Any, get_type_hints

from fastapi import FastAPI, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, TypeAdapter, ValidationError

from biisca.service.refusals import Refusal, describe_fault, documented


def add_json_route(app: FastAPI, path: str, endpoint: Callable[..., Any], *, described: bool = True) -> None:
    """Serve POST with an endpoint whose one parameter, `request`, is the JSON body."""
    app.router.add_api_route(
        path,
        endpoint,
        methods=["POST"],
        responses=documented(401, 403, 408, 413, 415, 422, 429),
        include_in_schema=described,
        route_class_override=_JsonRoute,
    )


class _JsonRoute(APIRoute):
    """FastAPI still describes it, but its general way of filling parameters takes as long as `fast` does to score."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        """Parse, call and serialise."""
        types = get_type_hints(self.endpoint)
        answer = TypeAdapter(types["return"])

        async def handle(request: Request) -> Response:
            if not request.headers.get("content-type", "").partition(";")[0].strip().lower().endswith("json"):
                raise Refusal(415, "Send the body as JSON, with the header Content-Type: application/json.")
            result = await self.endpoint(_parsed(await request.body(), types["request"]))
            return Response(answer.dump_json(result), media_type="application/json")

        return handle


def _parsed(body: bytes, shape: type[BaseModel]) -> BaseModel:
    try:
        # Pydantic's own parser would refuse a whole batch for one text that was cut in the middle of an emoji.
        return shape.model_validate(json.loads(body))
    except ValidationError as error:
        fault = error.errors()[0]
        cause = describe_fault(fault["loc"], fault["type"], fault["msg"])
    except json.JSONDecodeError as error:
        cause = f"The body is not JSON: {error.msg} (character {error.pos})."
    except ValueError, RecursionError:
        cause = "The body is not UTF-8 JSON, or is nested too deeply."
    raise Refusal(422, cause)
