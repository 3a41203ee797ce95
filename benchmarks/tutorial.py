"""Run the tutorial's commands and remake its pictures from what they give: `python -m benchmarks.tutorial`."""

import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from html import escape
from io import BytesIO
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).parents[1]
_TERMINAL = "display:inline-block;margin:0;padding:1em;background:#1c2530;color:#eef;font:14px/1.4 monospace"


def run_tutorial(folder: Path, model: str | None = None) -> dict[str, str]:
    """Run every command of the page in a folder. Returns what each subcommand last printed."""
    shutil.copytree(ROOT / "examples", folder / "examples")
    page = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    printed = {}
    for block in re.findall(r"```sh\n(.*?)```", page, re.DOTALL):
        for words in map(shlex.split, block.splitlines()):
            if model and words[1] in ("score", "predict", "adapt") and "--model" not in words:
                words += ["--model", model]
            command = [sys.executable, "-m", *words]
            done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, encoding="utf-8", check=True)
            printed[words[1]] = done.stdout
    return printed


def save(picture: bytes, name: str) -> None:
    path = ROOT / "docs" / "images" / f"tutorial-{name}.png"
    Image.open(BytesIO(picture)).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(path, optimize=True)


def main() -> None:
    from playwright.sync_api import sync_playwright

    from tests.browser import launch_chromium

    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        printed = run_tutorial(Path(scratch))
        save(Path(scratch, "why.png").read_bytes(), "heat-map")
        page = launch_chromium(playwright).new_page(viewport={"width": 900, "height": 900}, device_scale_factor=1.25)
        page.goto(Path(scratch, "report.html").as_uri())
        for name, ends in {
            "report": ("#summary", "#sentiment"),
            "examples": ("#examples", ".example >> nth=3"),
        }.items():
            first, last = (page.locator(part).bounding_box() for part in ends)
            clip = {"x": 0, "y": first["y"] - 16, "width": 900, "height": last["y"] + last["height"] - first["y"] + 24}
            save(page.screenshot(full_page=True, clip=clip), name)
        page.set_content(f'<pre style="{_TERMINAL}">{escape(printed["adapt"])}</pre>')
        save(page.locator("pre").screenshot(), "adapt")


if __name__ == "__main__":
    main()
