"""Listening on an address, and serving there until told to stop."""

import os
import socket
from contextlib import suppress
from ipaddress import ip_address

import uvicorn
from fastapi import FastAPI

from biisca.errors import BiiscaError
from biisca.service.settings import KEY_VARIABLE, Access, Limits


def listen(host: str, port: int, access: Access, *, allow_open: bool = False) -> socket.socket:
    """A socket that is bound, and refuses connections until `run`. Port 0 takes a free port."""
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    except (socket.gaierror, UnicodeError) as error:
        raise BiiscaError(f"The host '{host}' is not an address or a known name. Try --host 127.0.0.1.") from error
    # What the name resolves to decides, not how it is spelt.
    if not (ip_address(address[0]).is_loopback or access.api_key or allow_open):
        raise BiiscaError(
            f"On {host}, anyone who can reach this machine could use the service. "
            f"Set a key in {KEY_VARIABLE}, or pass --allow-no-key."
        )
    listener = socket.socket(family, kind, protocol)
    if os.name == "posix":  # so that a restart need not wait; on Windows, it would let two services share the port
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind(address)
    except OSError as error:
        listener.close()
        raise BiiscaError(f"Cannot listen on {host}:{port}: {error.strerror}. Change --port or --host.") from error
    return listener


def start_listening(listener: socket.socket) -> str:
    """Let connections queue from now on, and give the address to open."""
    listener.listen()
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run(app: FastAPI, listener: socket.socket, limits: Limits) -> None:
    """Serve until Ctrl-C or SIGTERM, then finish the requests that were accepted."""
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,  # a path or a query can hold anything
        proxy_headers=False,
        server_header=False,
        ws="none",
        lifespan="off",
        timeout_keep_alive=75,  # longer than balancers keep a connection, so that they close first
        # All accepted work ends within this; only a client that never reads its answer is cut off.
        timeout_graceful_shutdown=int(2 * limits.upload_seconds),
    )
    with suppress(KeyboardInterrupt):  # Uvicorn raises the signal again once it has finished
        uvicorn.Server(config).run([listener])
