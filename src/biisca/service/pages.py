"""The page, and the API's reference. Both come whole from this package."""

from pathlib import Path
from typing import Any

from fastapi import FastAPI
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup, escape

_HERE = Path(__file__).parent


def add_pages(app: FastAPI) -> None:
    """Add `/`, `/docs` and the files that they load."""
    templates = Environment(loader=FileSystemLoader(_HERE / "templates"), autoescape=True, trim_blocks=True)
    templates.filters.update(type_name=_type_name, prose=_prose)

    @app.head("/", include_in_schema=False)
    @app.get("/", include_in_schema=False)
    async def page() -> HTMLResponse:
        return HTMLResponse(templates.get_template("page.html").render())

    @app.get("/docs", include_in_schema=False)
    async def reference() -> HTMLResponse:
        return HTMLResponse(templates.get_template("reference.html").render(api=app.openapi()))

    app.mount("/static", StaticFiles(directory=_HERE / "static"))


def _type_name(schema: dict[str, Any]) -> Markup:
    """A JSON schema in a few words, with links to the named ones."""
    if "$ref" in schema:
        return Markup('<a href="#{0}">{0}</a>').format(schema["$ref"].rpartition("/")[2])
    if "anyOf" in schema:
        return Markup(" | ").join(map(_type_name, schema["anyOf"]))
    if values := schema.get("enum") or ("const" in schema and [schema["const"]]):
        return escape(" | ".join(f'"{value}"' for value in values))
    if "items" in schema:
        return Markup("[{}]").format(_type_name(schema["items"]))
    return escape("file" if "contentMediaType" in schema else schema.get("type", "any"))


def _prose(text: str) -> Markup:
    """Text whose `backticks` mark code."""
    parts = enumerate(text.split("`"))
    return Markup().join(Markup("<code>{}</code>").format(part) if index % 2 else part for index, part in parts)
