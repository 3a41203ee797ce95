import csv
import json
import shutil
from dataclasses import replace

import pytest
from matplotlib.image import imread
from sklearn.metrics import f1_score

from biisca.errors import BiiscaError
from biisca.research.plan import Run, plan_runs
from biisca.research.records import Workspace
from biisca.research.reproducing import reproduce
from biisca.research.results import Results, Spread
from biisca.research.splits import HONEST, LEAKY, SETTINGS
from biisca.research.systems import SYSTEMS
from biisca.research.tables import report


@pytest.fixture(scope="module")
def finished(tiny_data, tmp_path_factory, run_biisca):
    output = tmp_path_factory.mktemp("reproduction")
    result = run_biisca("reproduce", "--data", tiny_data, "-o", output, "--quick", "--jobs", 2)
    assert result.returncode == 0, result.stderr
    assert result.stdout == (output / "results.md").read_text(encoding="utf-8")
    return output


@pytest.fixture
def copy(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def records_in(output):
    return {(record.setting, record.system): record for record in Workspace(output, output, {}).records()}


def read_csv(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_the_whole_plan_gives_tables_and_a_figure(finished):
    tables = (finished / "results.md").read_text(encoding="utf-8")
    assert all(setting.title in tables for setting in SETTINGS.values())
    assert all(system.title in tables for system in SYSTEMS.values() if system.group != "batch-sizes")
    assert "quick trial" in tables
    assert imread(finished / "results.png").std() > 0
    assert not (finished / "vectors").exists()


def test_every_figure_follows_from_its_predictions(finished):
    rows = read_csv(finished / "results.csv")
    assert len(rows) == len(plan_runs(quick=True))
    for row in rows:
        predictions = read_csv(finished / "predictions" / f"{row['setting']}.{row['system']}.seed0.csv")
        labels, flags = zip(*((p["label"] == "1", float(p["probability"]) >= 0.5) for p in predictions), strict=True)
        assert float(row["test_f1_macro"]) == pytest.approx(f1_score(labels, flags, average="macro"), abs=1e-5)


def test_the_baselines_score_what_the_corpus_was_made_to_give(finished):
    records = records_in(finished)
    assert records["sarc-balanced", "tfidf"].test["accuracy"] == 1
    assert records["sarc-imbalanced", "majority"].test["accuracy"] == pytest.approx(10 / 12)
    assert records[HONEST, "bi-isca"].test_replies_in_train == 0
    assert records[LEAKY, "bi-isca"].test_replies_in_train > 0.5


def test_every_ablation_and_reading_changes_the_run(finished):
    records = records_in(finished)
    unchanged = {"no-slang", "stop-on-loss"}  # these need slang, and more epochs, to show
    losses = [
        tuple(epoch["train_loss"] for epoch in record.epochs)
        for (setting, system), record in records.items()
        if setting == "sarc-balanced" and record.epochs and system not in unchanged
    ]
    assert len(set(losses)) == len(losses) > 20


def test_resuming_repeats_only_the_missing_run_and_gets_the_same(tiny_data, finished, copy):
    (copy / "runs" / f"{HONEST}.frozen.seed0.json").unlink()
    done = []
    reproduce(plan_runs(quick=True), tiny_data, copy, on_done=lambda name, *_: done.append(name))
    assert done == [f"vectors for {HONEST}.frozen.seed0", f"{HONEST}.frozen.seed0"]
    assert (copy / "results.csv").read_bytes() == (finished / "results.csv").read_bytes()


def test_runs_of_another_kind_are_never_mixed(tiny_data, copy, tmp_path):
    with pytest.raises(BiiscaError, match="holds quick runs"):
        reproduce(plan_runs(), tiny_data, copy)
    other = shutil.copytree(tiny_data, tmp_path / "other")
    shutil.copy(other / "sarc/test.jsonl", other / "sarc/dev.jsonl")
    with pytest.raises(BiiscaError, match="on other data"):
        reproduce(plan_runs(quick=True), other, copy)


def majority_run(setting):
    return plan_runs(settings=[setting], systems=["majority"], quick=True)


def test_another_setting_of_a_changed_corpus_is_refused(tiny_data, tmp_path):
    reproduce(majority_run("sarc-balanced"), tiny_data, tmp_path / "output")
    other = shutil.copytree(tiny_data, tmp_path / "other")
    shutil.copy(other / "sarc/test.jsonl", other / "sarc/dev.jsonl")
    with pytest.raises(BiiscaError, match="sarc-balanced on other data"):
        reproduce(majority_run("sarc-imbalanced"), other, tmp_path / "output")


def test_a_narrower_run_leaves_the_vectors_of_unfinished_ones(tiny_data, tmp_path):
    workspace = Workspace(tiny_data, tmp_path, {"twitter": "0"})
    workspace.create()
    waiting = workspace.vectors_path(Run(HONEST, "bi-isca", 0, quick=True))
    waiting.write_bytes(b"vectors")
    reproduce(majority_run("sarc-balanced"), tiny_data, tmp_path)
    assert waiting.read_bytes() == b"vectors"


def test_mistakes_are_named_before_any_work(tiny_data, copy, tmp_path):
    with pytest.raises(BiiscaError, match="biisca download sarc"):
        reproduce(plan_runs(), tmp_path, tmp_path / "new")
    with pytest.raises(BiiscaError, match="something other than a reproduction"):
        reproduce(plan_runs(), tiny_data, tiny_data)
    with pytest.raises(BiiscaError, match="no setting 'sarc'"):
        plan_runs(settings=["sarc"])
    (copy / "runs/broken.json").write_text(json.dumps([]))
    with pytest.raises(BiiscaError, match=r"broken\.json"):
        reproduce(plan_runs(quick=True), tiny_data, copy)


def test_the_leaky_figure_never_stands_alone(finished):
    assert {run.setting for run in plan_runs(settings=[LEAKY])} == {LEAKY, HONEST}
    without_honest = [record for record in records_in(finished).values() if record.setting != HONEST]
    assert "91.7" in report(Results(list(records_in(finished).values())))
    assert "91.7" not in report(Results(without_honest))
    assert LEAKY not in {row[0] for row in Results(without_honest).rows()}


def test_a_reading_is_chosen_on_validation_and_shared_seeds(finished):
    base = records_in(finished)[HONEST, "bi-isca"]
    scores = [("bi-isca", 0, 0.6, 0.9), ("bi-isca", 1, 0.99, 0.9), ("frozen", 0, 0.7, 0.1)]
    records = [
        replace(base, system=system, seed=seed, validation={"f1_macro": validation}, test={"f1_macro": test})
        for system, seed, validation, test in scores
    ]
    assert Results(records).chosen(HONEST, ["bi-isca", "frozen"]) == "frozen"
    assert str(Spread.of([0.70, 0.72, 0.74])) == "72.0 ± 2.0"


def test_the_plan_has_three_seeds_and_an_optional_batch_search():
    runs = plan_runs()
    assert all(Run(setting, "bi-isca", seed) in runs for setting in SETTINGS for seed in range(3))
    search = set(plan_runs(settings=[HONEST], batch_search=True)) - set(runs)
    assert {run.paper_settings.schedule.batch_size for run in search} == {100, 500, 1000, 2000, 3000, 4000}
    assert {run.vectors_name for run in search} == {Run(HONEST, "bi-isca", seed).vectors_name for seed in range(3)}
