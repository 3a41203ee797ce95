"""The page, in real Chromium."""

import csv
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from benchmarks.serving import serving

CONTEXT, REPLY = "The printer has eaten your report.", "Splendid, that saves me reading it."
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    const drop = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
    document.getElementById("drop").dispatchEvent(drop);
}"""


@pytest.fixture
def expect(page):
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    return expect


@pytest.fixture
def opened(page, service):
    page.goto(service.url)
    return page


def reply_row(page):
    return page.locator("#highlights dd").last


def test_by_keyboard_alone_it_shows_the_librarys_verdict_highlights_and_four_maps(opened, expect, detector):
    for _ in range(3):  # past the two links
        opened.keyboard.press("Tab")
    opened.keyboard.type(CONTEXT)
    opened.keyboard.press("Tab")
    opened.keyboard.type(REPLY)
    expect(reply_row(opened)).to_have_text(REPLY)

    explanation = detector.explain(REPLY, CONTEXT)
    expect(opened.locator("#verdict")).to_have_text(
        "Sarcastic" if explanation.verdict.is_sarcastic else "Not sarcastic"
    )
    shown = float(opened.inner_text("#probability").partition("%")[0]) / 100
    assert shown == pytest.approx(explanation.verdict.probability, abs=0.011)
    expect(opened.locator("#maps dd")).to_have_text([CONTEXT, CONTEXT, REPLY, REPLY])
    signed = "words => words.map(w => w.style.getPropertyValue('--strength') * (w.matches('.negative') ? -1 : 1))"
    weights = reply_row(opened).locator(".word").evaluate_all(signed)
    assert weights == pytest.approx([word.highlight for word in explanation.reply], abs=0.001)

    opened.keyboard.press("Tab")
    opened.keyboard.press("Enter")  # the first example
    assert opened.input_value("#reply") != REPLY
    expect(reply_row(opened)).to_have_text(opened.input_value("#reply"))


def test_a_slow_answer_does_not_hide_newer_text(opened, expect):
    waiting = []
    opened.route("**/v1/score", lambda route: waiting.append(route), times=1)
    with opened.expect_request("**/v1/score"):
        opened.fill("#reply", "Older words")
    opened.fill("#reply", "Newer words")
    opened.wait_for_timeout(300)
    waiting[0].continue_()
    expect(reply_row(opened)).to_have_text("Newer words")


@pytest.mark.parametrize(
    ("reply", "verdict", "remark"),
    [
        ("Great plan /s", "Sarcastic", "The author said so"),
        ("Это совсем не английский текст, и он довольно длинный.", "No verdict", "does not look like English"),
        ("", "No reply yet", "Type a reply"),
    ],
)
def test_a_reply_that_the_model_does_not_judge_clears_the_reasons(opened, expect, reply, verdict, remark):
    opened.fill("#reply", REPLY)
    expect(opened.locator("#attention")).to_be_visible()
    opened.fill("#reply", reply)
    expect(opened.locator("#remark")).to_contain_text(remark)
    expect(opened.locator("#verdict")).to_have_text(verdict)
    expect(opened.locator("#attention")).to_be_hidden()


def test_markup_is_shown_and_not_run(opened, expect):
    markup = "what a <img src=x onerror=alert(1)> <b>fine</b> day it is"
    opened.fill("#reply", markup)
    expect(reply_row(opened)).to_have_text(markup)
    assert opened.locator("main img, main b").count() == 0


def test_a_dropped_file_is_downloaded_scored(opened, expect, detector):
    with opened.expect_download() as download:
        opened.evaluate(DROP, ["<b>March.csv", f'context,reply\n{CONTEXT},"{REPLY}"\n'])
    assert download.value.suggested_filename.endswith("March-scored.csv")
    with open(download.value.path(), encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert float(row["sarcasm_probability"]) == pytest.approx(detector.predict(REPLY, CONTEXT).probability, abs=0.001)
    expect(opened.locator("#file-status")).to_contain_text("Rows: 1. With a context: 1.")
    expect(opened.locator("#download")).to_have_text("Download <b>March-scored.csv")


def test_a_file_chosen_by_keyboard_can_be_scored_again_with_its_column_named(opened, expect):
    with opened.expect_file_chooser() as chooser:
        expect(opened.locator("#file-limit")).to_contain_text("20 MB")
        opened.press("#choose", "Enter")
    chooser.value.set_files({"name": "survey.csv", "mimeType": "text/csv", "buffer": b"Q1,Q2\n5,Never again\n"})
    expect(opened.locator("#file-status")).to_contain_text("no reply column")
    opened.get_by_label("Download as").select_option("xlsx")
    opened.get_by_label("Reply column").fill("Q2")
    with opened.expect_download() as download:
        opened.get_by_label("Reply column").press("Enter")
    assert download.value.suggested_filename == "survey-scored.xlsx"


@pytest.mark.parametrize("path", ["/", "/docs"])
def test_it_fits_a_phone_and_loads_nothing_from_elsewhere(page, expect, service, path):
    requested, complaints = [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(service.url + path)
    if path == "/":
        page.fill("#context", "long" * 80)
        page.fill("#reply", REPLY)
        expect(page.locator("#attention")).to_be_visible()
        page.click("summary")
    else:
        expect(page.locator("h2").first).to_have_text("POST /v1/score")
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    assert [url for url in requested if not url.startswith(service.url)] == []
    assert complaints == []


def test_it_asks_for_the_key_and_says_when_the_service_is_gone(page, expect):
    with serving("--model", "fast", key="open-sesame") as service:
        page.goto(service.url)
        page.fill("#reply", REPLY)
        page.get_by_label("API key").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.locator("#key-note")).to_have_text("That key was not accepted.")
        page.get_by_label("API key").fill("open-sesame")
        page.keyboard.press("Enter")
        expect(reply_row(page)).to_have_text(REPLY)
    page.fill("#reply", "Anyone there?")
    expect(page.locator("#remark")).to_contain_text("cannot be reached")


def test_a_page_from_another_origin_cannot_make_it_score(page, service, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as other:
        Thread(target=other.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}")
        other.shutdown()
    refused = 'biisca_requests_total{route="other",status="403"}'
    before = service.metric(refused)
    send = "url => fetch(url, { method: 'POST', mode: 'no-cors', body: 'reply\\nLovely.' }).catch(() => {})"
    page.evaluate(send, f"{service.url}/v1/score-file")
    assert service.metric(refused) == before + 1
