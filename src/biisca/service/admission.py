"""Whether a request may be served at all, judged from its headers."""

from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import Scope

from biisca.service.refusals import Refusal
from biisca.service.settings import Access

_READING = ("GET", "HEAD")
# A probe or a browser has no key to send for these, and they tell nothing of the model or its traffic.
_PUBLIC_PATHS = ("/", "/docs", "/openapi.json", "/health")


def admit(scope: Scope, headers: Headers, access: Access) -> None:
    """Raise a refusal unless the request may go on."""
    is_reading = scope["method"] in _READING
    if not is_reading and _is_from_another_site(headers):
        raise Refusal(
            403, "Another site's page may not use this service. Call it from a program, or from its own page."
        )
    if access.api_key is None:
        # Probes and balancers address a service by any name, and learn nothing from its health.
        if scope["path"] != "/health" and not _is_known_host(headers.get("host", ""), access.hosts):
            raise Refusal(
                403, "This host name is not allowed. Start the service with --allow-host NAME, or with a key."
            )
    elif not (is_reading and _is_public(scope["path"])) and not _has_key(headers, access.api_key):
        raise Refusal(401, "The API key is missing or wrong. Send it as the header Authorization: Bearer KEY.")


def _is_public(path: str) -> bool:
    return path in _PUBLIC_PATHS or path.startswith("/static/")


def _has_key(headers: Headers, key: str) -> bool:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    return scheme.lower() == "bearer" and compare_digest(given.strip().encode(), key.encode())


def _is_from_another_site(headers: Headers) -> bool:
    """Browsers say where a request comes from, and no page can forge that. Other clients send neither header."""
    if "sec-fetch-site" in headers:
        return headers["sec-fetch-site"] not in ("same-origin", "none")
    return "origin" in headers and headers["origin"].partition("://")[2] != headers.get("host")


def _is_known_host(host: str, allowed: tuple[str, ...]) -> bool:
    """DNS rebinding points a stranger's name at this machine, so a name must be known. An address cannot be rebound."""
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or name in map(str.lower, allowed) or ip_address(name) is not None
    except ValueError:
        return False
