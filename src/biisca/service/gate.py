"""What every request passes through: admission, bounds on its body, safe headers and counting."""

import asyncio
import errno
from functools import partial
from time import perf_counter

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from biisca.service.admission import admit
from biisca.service.faults import log, without_message
from biisca.service.metrics import Metrics
from biisca.service.refusals import Refusal, as_response
from biisca.service.settings import DISK_FULL, MEGABYTE, Access, Limits

UPLOAD_PATH = "/v1/score-file"

_SAFE_HEADERS = [
    (b"content-security-policy", b"default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]


class Gate:
    """Plain ASGI middleware, which costs far less for each request than Starlette's `BaseHTTPMiddleware`."""

    def __init__(self, app: ASGIApp, *, access: Access, limits: Limits, metrics: Metrics) -> None:
        self._app = app
        self._access = access
        self._limits = limits
        self._metrics = metrics
        self._held_bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started = perf_counter()
        status = None

        async def send_safely(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *_SAFE_HEADERS]
            await send(message)

        try:
            await self._serve(scope, receive, send_safely)
        except ClientDisconnect:
            return
        except (Exception, asyncio.CancelledError) as error:
            refusal = _refusal_for(error)
            if status is None:
                await as_response(refusal)(scope, receive, send_safely)
        # The route's pattern, never the path: a caller could put any text there, and any number of them.
        route = getattr(scope.get("route"), "path", "other")
        self._metrics.count_request(route, status or 500, perf_counter() - started)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        admit(scope, headers, self._access)
        limits = self._limits
        is_upload = scope["path"].endswith(UPLOAD_PATH)
        most_bytes = limits.max_upload_bytes if is_upload else limits.max_body_bytes
        deadline = asyncio.get_running_loop().time() + (limits.upload_seconds if is_upload else limits.body_seconds)
        _check_size(int(headers.get("content-length", 0)), most_bytes)
        received = held = 0
        is_whole = False

        async def receive_within_limits() -> Message:
            nonlocal received, held, is_whole
            message = await (receive() if is_whole else _receive_by(receive, deadline))
            is_whole = not message.get("more_body")
            size = len(message.get("body", b""))
            received += size
            _check_size(received, most_bytes)
            if not is_upload:  # an upload goes straight to disk
                self._hold(size)
                held += size
            return message

        # A caller who stops reading a download would keep its file, and its place, for ever.
        prompt_send = partial(_send_within, send, limits.body_seconds) if is_upload else send
        try:
            await self._app(scope, receive_within_limits, prompt_send)
        finally:
            self._held_bytes -= held

    def _hold(self, size: int) -> None:
        if self._held_bytes + size > max(self._limits.max_held_bytes, self._limits.max_body_bytes):
            raise Refusal(429, "Too much text is waiting to be scored. Try again shortly.")
        self._held_bytes += size


async def _receive_by(receive: Receive, deadline: float) -> Message:
    try:
        async with asyncio.timeout_at(deadline):
            return await receive()
    except TimeoutError:
        raise Refusal(408, "The body did not arrive in time. Send it again.") from None


async def _send_within(send: Send, seconds: float, message: Message) -> None:
    try:
        async with asyncio.timeout(seconds):
            await send(message)
    except TimeoutError:
        raise ClientDisconnect from None


def _check_size(size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise Refusal(413, f"The body is larger than {most_bytes / MEGABYTE:g} MB. Send less at a time.")


def _refusal_for(error: BaseException) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, asyncio.CancelledError):  # a second Ctrl-C
        return Refusal(503, "The service was stopped. Send the request again.")
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        log.error("The disk that holds temporary files is full.")
        return Refusal(507, DISK_FULL)
    log.error(without_message(error))
    return Refusal(500, "The service failed. Its log says where.")
