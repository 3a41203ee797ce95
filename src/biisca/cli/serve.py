"""`biisca serve`."""

import os
import sys
from typing import Annotated

import typer

import biisca
from biisca.bundled import DEFAULT_MODEL
from biisca.cli.options import BaseRateOption, DeviceOption, ModelOption, ThreadsOption
from biisca.errors import require_extra
from biisca.service.settings import KEY_VARIABLE, MEGABYTE, Access, Limits


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port; 0 takes a free one.")] = 8000,
    model: ModelOption = DEFAULT_MODEL,
    base_rate: BaseRateOption = None,
    threads: ThreadsOption = None,
    device: DeviceOption = "cpu",
    allow_no_key: Annotated[
        bool, typer.Option("--allow-no-key", help=f"Listen beyond loopback although {KEY_VARIABLE} is not set.")
    ] = False,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Without a key, also answer under this host name.")
    ] = None,
    max_batch: Annotated[int, typer.Option(min=1, help="Pairs in one request.")] = Limits.max_batch,
    max_queue: Annotated[int, typer.Option(min=1, help="Pairs waiting, before 429.")] = Limits.max_queue,
    max_body_mb: Annotated[int, typer.Option(min=1, help="A JSON body's size.")] = Limits.max_body_bytes // MEGABYTE,
    max_upload_mb: Annotated[int, typer.Option(min=1, help="A file's size.")] = Limits.max_upload_bytes // MEGABYTE,
) -> None:
    """Run the HTTP service and its page.

    If BIISCA_API_KEY is set, requests must send it as: Authorization: Bearer KEY

    Example: biisca serve --model fast
    """
    require_extra("serve", "fastapi", "uvicorn", "prometheus_client")
    from biisca.service.app import create_app
    from biisca.service.server import listen, run, start_listening

    access = Access(os.environ.get(KEY_VARIABLE), tuple(allow_host or ()))
    limits = Limits(
        max_batch, max_queue, max_body_bytes=max_body_mb * MEGABYTE, max_upload_bytes=max_upload_mb * MEGABYTE
    )
    with listen(host, port, access, allow_open=allow_no_key) as listener:
        detector = biisca.load(model, base_rate=base_rate, threads=threads, device=device)
        app = create_app(detector, access, limits)
        print(f"Serving {detector.label} on {start_listening(listener)} (Ctrl-C stops it)", file=sys.stderr)
        run(app, listener, limits)
