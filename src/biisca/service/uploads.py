"""`POST /v1/score-file`: a file in, and the same file out with its verdicts."""

import asyncio
import json
from collections.abc import AsyncIterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

from fastapi import Depends, FastAPI, Query, Request
from fastapi.responses import FileResponse
from pydantic import BaseModel, ConfigDict, Field

from biisca.detection.detector import Detector
from biisca.service.gate import UPLOAD_PATH
from biisca.service.refusals import Refusal, documented
from biisca.service.settings import Limits
from biisca.service.upload_process import Job
from biisca.service.upload_supervision import run_apart
from biisca.tables.options import ReadOptions

FILES_AT_ONCE = 2

_BYTES = "application/octet-stream"
_FILE = {_BYTES: {"schema": {"type": "string", "format": "binary", "contentMediaType": _BYTES}}}
_SAME_OUT = {"csv": "csv", "tsv": "tsv", "jsonl": "jsonl", "ndjson": "jsonl", "parquet": "parquet", "xlsx": "xlsx"}
_SCORED = {
    "description": "The file with the result columns. The header `Biisca-Summary` counts its rows, as JSON.",
    "content": _FILE,
}


class FileOptions(BaseModel):
    """How to read an upload. The file's name is never sent, and the caller's text never becomes part of a path."""

    model_config = ConfigDict(extra="forbid")

    format: str = Field(
        "auto",
        pattern=r"^[a-z0-9]{1,10}(\.(gz|bz2|zst|zstd))?$",
        description="The ending of the file's name, such as `csv`, `xlsx` or `jsonl.gz`. Plain text needs `txt`.",
        examples=["txt"],
    )
    output: Literal["csv", "tsv", "jsonl", "parquet", "xlsx"] | None = Field(
        None, description="The answer's format: by default the file's own, or else CSV."
    )
    reply_column: str | None = Field(None, description="The column to judge, if its name is not a usual one.")
    context_column: str | None = Field(None, description="The column that it answers.")
    sheet: str | None = Field(None, description="The workbook's sheet to read.")

    def job(self, detector: Detector, folder: Path, limits: Limits) -> Job:
        """What is to be done, with both files inside `folder`."""
        output = self.output or _SAME_OUT.get(self.format.partition(".")[0], "csv")
        options = ReadOptions(reply_column=self.reply_column, context_column=self.context_column, sheet=self.sheet)
        return Job(detector, folder / f"upload.{self.format}", folder / f"scored.{output}", options, limits)


def add_uploads(app: FastAPI, detector: Detector, limits: Limits) -> None:
    """Add the route."""
    places = asyncio.Semaphore(FILES_AT_ONCE)

    async def private_folder() -> AsyncIterator[Path]:
        """FastAPI leaves this block once the answer is sent, or the request has failed."""
        if places.locked():
            raise Refusal(429, f"{FILES_AT_ONCE} files are being scored already. Try again shortly.")
        async with places:
            with TemporaryDirectory(prefix="biisca-upload-") as folder:
                yield Path(folder)

    responses: dict[int | str, dict[str, Any]] = {200: _SCORED, **documented(401, 403, 408, 413, 415, 422, 429, 507)}

    @app.post(
        UPLOAD_PATH, response_class=FileResponse, responses=responses, openapi_extra={"requestBody": {"content": _FILE}}
    )
    async def score_file(
        request: Request, options: Annotated[FileOptions, Query()], folder: Annotated[Path, Depends(private_folder)]
    ) -> FileResponse:
        """Score a file as `biisca score` does. The body is the file itself, and no copy is kept."""
        job = options.job(detector, folder, limits)
        await _save(request, job.source)
        summary = await run_apart(job, request)
        headers = {"Biisca-Summary": json.dumps(summary)}
        return FileResponse(job.output, headers=headers, media_type=_BYTES, filename=job.output.name)


async def _save(request: Request, path: Path) -> None:
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise Refusal(415, "Send the file itself as the body, not inside a form: with curl, --data-binary @FILE.")
    with path.open("wb") as file:
        async for chunk in request.stream():
            file.write(chunk)
    if not path.stat().st_size:
        raise Refusal(422, "The file is empty.")
