"""Running an upload's process, and ending it when its time is up or its caller has gone."""

import asyncio
import json
import os
import pickle
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress
from typing import Any

from starlette.requests import ClientDisconnect, Request

from biisca.service import upload_process
from biisca.service.faults import log
from biisca.service.refusals import Refusal
from biisca.service.settings import KEY_VARIABLE
from biisca.service.upload_process import TOO_LARGE, TOO_SLOW, Job


async def run_apart(job: Job, request: Request) -> dict[str, int]:
    """Do a job in a process of its own, and give the counts of its rows."""
    seconds = job.limits.upload_seconds
    process = await _start(job)
    scoring = asyncio.create_task(_outcome(process, job))
    leaving = asyncio.ensure_future(request.receive())  # after the body, the only message is that the caller left
    try:
        finished, _ = await asyncio.wait((scoring, leaving), timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
    finally:
        scoring.cancel()
        leaving.cancel()
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()  # only then can its folder be removed for good
    if leaving in finished:
        raise ClientDisconnect
    if not finished:
        raise Refusal(413, TOO_SLOW.format(seconds))
    outcome = scoring.result()
    if "fault" in outcome:
        log.error(outcome["fault"])
    if "cause" in outcome:
        raise Refusal(outcome["status"], outcome["cause"])
    return outcome


async def _start(job: Job) -> Process:
    folder = str(job.source.parent)
    environment = {name: value for name, value in os.environ.items() if name != KEY_VARIABLE}
    return await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-c", f"from {upload_process.__name__} import main; main()"),
        stdin=PIPE,
        stdout=PIPE,
        stderr=DEVNULL,  # a library's warning or panic may quote the file
        env=environment | {"TMPDIR": folder},  # whatever it spills is removed with the folder
        start_new_session=True,  # Ctrl-C at the terminal must not reach work that was accepted
    )


async def _outcome(process: Process, job: Job) -> dict[str, Any]:
    assert process.stdin is not None and process.stdout is not None
    # The input stays open: when it closes, the process knows that the service has been killed.
    process.stdin.write(pickle.dumps(job))
    if line := await process.stdout.readline():
        return dict(json.loads(line))
    # Native readers do not raise an error when they are refused memory: they abort.
    return {"status": 413, "cause": TOO_LARGE, "fault": f"A file's process ended with status {await process.wait()}."}
