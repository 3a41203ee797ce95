import re

import pytest

import biisca
from benchmarks.tutorial import ROOT, run_tutorial
from biisca.tables.reading import open_table


def test_the_tutorials_commands_lead_from_an_export_to_an_adapted_report(tmp_path):
    printed = run_tutorial(tmp_path, model="fast")
    assert "Without the context" in printed["predict"]
    assert "Learnt from 182 rows, 53 of them sarcastic" in printed["adapt"]
    with open_table(tmp_path / "to-label.xlsx") as table:
        assert len(list(table.rows())) == 100

    adapted = biisca.load(tmp_path / "my-model")
    assert adapted.base_rate == pytest.approx(53 / 182)
    page = (tmp_path / "adapted-report.html").read_text(encoding="utf-8")
    assert adapted.label in page and "towards sarcastic" in page and "no highlights" not in page


def test_the_tutorials_pictures_exist():
    pictures = re.findall(r"\]\((images/.*?)\)", (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8"))
    assert pictures and all((ROOT / "docs" / picture).is_file() for picture in pictures)
