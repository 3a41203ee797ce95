"""Remake the README's picture of the page, from what the model really answers.

python -m benchmarks.page_screenshot
"""

import argparse
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from benchmarks.serving import serving
from biisca.bundled import DEFAULT_MODEL
from tests.browser import launch_chromium

WIDTH = 1100


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--example", default="Bad news", help="the button to press")
    parser.add_argument("--output", type=Path, default=Path("docs/images/page.png"))
    options = parser.parse_args()

    with serving("--model", options.model) as service, sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page(
            viewport={"width": WIDTH, "height": 900}, device_scale_factor=1.5, reduced_motion="reduce"
        )
        page.goto(service.url)
        page.get_by_role("button", name=options.example).dispatch_event("click")
        page.wait_for_selector("#attention")
        maps = page.locator("#attention").bounding_box()
        shot = page.screenshot(clip={"x": 0, "y": 0, "width": WIDTH, "height": maps["y"] + maps["height"] + 12})
        print(page.inner_text("#verdict"), page.inner_text("#probability"), sep=": ")
    options.output.parent.mkdir(parents=True, exist_ok=True)
    Image.open(BytesIO(shot)).convert("RGB").quantize(256).save(options.output, optimize=True)


if __name__ == "__main__":
    main()
