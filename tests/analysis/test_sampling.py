import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import kstest

from biisca import BiiscaError
from biisca.analysis.lottery import Lottery
from biisca.analysis.sampling import write_sample
from biisca.tables.labelled import read_labelled
from biisca.tables.options import ReadOptions
from biisca.tables.reading import open_table
from biisca.tables.scoring import score_files
from biisca.tables.writing import write_rows

ROWS = 5000


@pytest.fixture
def scored(tmp_path):
    """Sorted by probability, as a user may have left it. The first rows were not judged by the model."""
    table = pd.DataFrame({"reply": [f"reply {row + 1}" for row in range(ROWS)], "sarcasm_status": "ok"})
    table["sarcasm_probability"] = np.linspace(0, 1, ROWS)
    table.loc[:1, ["sarcasm_status", "sarcasm_probability"]] = [["empty", np.nan], ["marked", 1.0]]
    table.to_csv(tmp_path / "scored.csv", index=False)
    return tmp_path / "scored.csv"


def drawn(scored, count, **options):
    write_sample(scored, scored.with_name("sample.csv"), count, overwrite=True, **options)
    return pd.read_csv(scored.with_name("sample.csv"))


@given(st.integers(1, 20), st.lists(st.integers(0, 50), max_size=8))
def test_the_lowest_tickets_win_however_the_stream_is_cut(size, batch_sizes):
    lottery, start = Lottery(size, seed=7), 0
    for rows in batch_sizes:
        lottery.enter(np.ones(rows, bool), range(start, start + rows).__getitem__)
        start += rows
    assert lottery.winners() == np.random.default_rng(7).random(start).argsort()[:size].tolist()


def test_the_draw_is_uniform_even_if_labelling_stops_halfway(scored):
    sample = drawn(scored, 600)
    assert list(sample.columns) == ["row", "sarcasm_context", "reply", "label"] and sample["label"].isna().all()
    assert list(sample["reply"]) == [f"reply {row}" for row in sample["row"]]
    for rows in (sample["row"], sample["row"][:300]):
        assert kstest(rows / ROWS, "uniform").pvalue > 0.01


def test_a_second_draw_goes_on_where_the_first_ended(scored):
    assert [*drawn(scored, 30)["row"], *drawn(scored, 20, skip=30)["row"]] == list(drawn(scored, 50)["row"])
    assert sorted(drawn(scored, 9999)["row"]) == list(range(3, ROWS + 1))
    with pytest.raises(BiiscaError, match="nothing to draw"):
        drawn(scored, 5, skip=ROWS)


@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
def test_labelled_rows_read_back_as_the_pairs_that_were_scored(detector, tmp_path, suffix):
    pairs = [
        {"reply": "=SUM(1) great", "context": ["Hello", "It is late."]},
        {"reply": "so good " * 12_500, "context": ["-5 degrees inside"]},
        {"reply": "Thanks\nfor that", "context": None},
    ]
    write_rows(tmp_path / "in.jsonl", ["reply", "context"], pairs)
    score_files(tmp_path / "in.jsonl", tmp_path / "scored.jsonl", detector)
    write_sample(tmp_path / "scored.jsonl", tmp_path / f"sample.{suffix}")
    with open_table(tmp_path / f"sample.{suffix}", ReadOptions()) as table:
        write_rows(tmp_path / f"done.{suffix}", table.columns, [row | {"label": "yes"} for row in table.rows()])

    labelled = read_labelled(tmp_path / f"done.{suffix}")
    originals = [pairs[int(row["row"]) - 1] for row in labelled.rows]
    expected = detector.probabilities([pair["reply"] for pair in originals], [pair["context"] for pair in originals])
    assert len(labelled) == 3
    assert detector.probabilities(labelled.replies, labelled.contexts) == pytest.approx(expected, abs=1e-3)
