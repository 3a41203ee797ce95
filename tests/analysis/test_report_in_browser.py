import pandas as pd
import pytest

import biisca
from biisca.analysis.report.options import ReportOptions
from biisca.analysis.report.page import write_report
from biisca.tables.scoring import score_files

# Short enough to be shown whole, even as one word.
MARKUP = ("<script>window.ran=1</script>", "<img/src/onerror=window.ran=1>", "</style></title>{{7*7}}&lt;")


def assert_only_displayed(page, selector):
    shown = page.locator(selector).all_text_contents()
    assert all(any(markup in text for text in shown) for markup in MARKUP)
    assert page.evaluate("window.ran") is None
    assert page.locator("script, img").count() == 0


@pytest.mark.parametrize("model_is_found", [True, False])
def test_markup_in_a_comment_or_a_column_name_is_displayed_not_run(page, tmp_path, model_is_found):
    markup = " ".join(MARKUP)
    replies = [f"Oh great {markup}", f"Привет это очень длинный комментарий на русском языке {MARKUP[0]}", "w" * 900]
    columns = {name: [name] * 3 for name in MARKUP}
    table = pd.DataFrame({"reply": replies, "context": markup, "<u>mood": ["positive", "negative", "<u>"], **columns})
    table.assign(date=["2025-01-01", "2025-01-02", "2025-01-03"]).to_csv(tmp_path / "in.csv", index=False)
    score_files(tmp_path / "in.csv", tmp_path / "scored.csv", biisca.load("fast", base_rate=0.9999))
    if not model_is_found:
        scored = (tmp_path / "scored.csv").read_text(encoding="utf-8")
        (tmp_path / "scored.csv").write_text(scored.replace("fast#", "<u>gone#"), encoding="utf-8")
    options = ReportOptions(by=MARKUP, sentiment_column="<u>mood", title=markup)
    write_report(tmp_path / "scored.csv", tmp_path / "report.html", options)

    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    assert requests == [page.url] and page.title() == markup
    for selector in ("h1", ".groups h2", ".groups tbody th", ".example .reply", ".example .context"):
        assert_only_displayed(page, selector)
    assert page.locator("u").count() == 0
    assert (page.locator(".reply span").count() > 0) == model_is_found
    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator("#time svg:visible").count() == 1


def test_markup_in_a_heat_map_or_a_notebook_is_displayed_not_run(page, detector, tmp_path):
    explanation = detector.explain(" ".join(MARKUP), " ".join(MARKUP))
    page.set_content(explanation.to_html())
    assert_only_displayed(page, "span")
    explanation.save_heat_map(tmp_path / "map.svg")
    page.goto((tmp_path / "map.svg").as_uri())
    assert_only_displayed(page, "text")
