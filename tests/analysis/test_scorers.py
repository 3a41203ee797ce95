from pathlib import Path

import pandas as pd
import pytest

from biisca import BiiscaError
from biisca.analysis.report.page import write_report
from biisca.analysis.sampling import write_sample
from biisca.tables.options import ReadOptions
from biisca.tables.scoring import score_files

FEEDBACK = Path(__file__).parents[2] / "examples" / "feedback.csv"


def sample(scored, options):
    return write_sample(str(scored), str(scored.with_name("out.csv")), options=options).eligible


def report(scored, options):
    found = write_report(scored, scored.with_name("out.html"), reading=options)
    return found.share.judged - found.statuses["marked"]


@pytest.mark.parametrize("command", [sample, report])
@pytest.mark.parametrize(
    ("renamed", "named"),
    [
        ({"context": "announcement"}, {"context_column": "announcement"}),
        ({"comment": "verbatim", "topic": "text"}, {"reply_column": "verbatim"}),
        ({}, {"context_column": ""}),
    ],
)
def test_columns_other_than_those_scored_are_refused(detector, tmp_path, command, renamed, named):
    pd.read_csv(FEEDBACK).rename(columns=renamed).to_csv(tmp_path / "in.csv", index=False)
    score_files(tmp_path / "in.csv", tmp_path / "scored.csv", detector, ReadOptions(**named))
    with pytest.raises(BiiscaError, match="--context-column"):
        command(tmp_path / "scored.csv", ReadOptions())
    assert not list(tmp_path.glob("out.*"))
    assert command(tmp_path / "scored.csv", ReadOptions(**named)) == 179


@pytest.mark.parametrize("command", [sample, report])
def test_rounded_probabilities_pass_and_so_does_edited_text_whose_columns_are_named(detector, tmp_path, command):
    scored = tmp_path / "scored.csv"
    score_files(FEEDBACK, scored, detector)
    pd.read_csv(scored).round(2).to_csv(scored, index=False)
    assert command(scored, ReadOptions()) == 179
    next(tmp_path.glob("out.*")).unlink()
    pd.read_csv(scored).assign(comment="withheld").to_csv(scored, index=False)
    assert command(scored, ReadOptions(reply_column="comment", context_column="context")) == 179
