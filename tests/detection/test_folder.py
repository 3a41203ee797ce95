import json
from dataclasses import replace

import numpy as np
import pytest

import biisca
from biisca.analysis.calibrating import fit_calibration
from biisca.detection.folder import read_model, write_model


@pytest.fixture
def folder(tmp_path, detector):
    write_model(detector.model, tmp_path / "model")
    return tmp_path / "model"


def test_a_folder_works_as_its_models_name_does(folder, detector):
    assert read_model(folder) == detector.model
    assert biisca.load(str(folder)).predict("Great.") == detector.predict("Great.")


def test_a_users_head_is_added_to_the_logit(tmp_path, detector):
    head = np.linspace(-1, 1, detector.graph.feature_count)
    write_model(replace(detector.model, head=tuple(head.tolist())), tmp_path / "own")
    own, plain = biisca.load(tmp_path / "own"), detector.read(["Great."])
    assert own.read(["Great."]).logits == pytest.approx(plain.logits + plain.features @ head)
    assert own.model.fingerprint != detector.model.fingerprint


@pytest.mark.parametrize("name", ["model.json", "model.onnx", "tokeniser.json"])
@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:99])])
def test_a_missing_or_cut_file_is_named(folder, name, damage):
    damage(folder / name)
    with pytest.raises(biisca.BiiscaError, match=name):
        biisca.load(folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "format version 2.*Upgrade"),
        ({"calibration": {"slope": "one", "intercept": 0}}, "damaged"),
        ({"calibration": {"slope": 1}}, "'intercept' is missing"),
        ({"settings": {"preset": "fast", "turns": 0}}, "damaged"),
        ({"base_rate": 7}, "between 0 and 1"),
        ({"head": [1.0]}, "does not fit"),
        ({"sha256": None}, "damaged"),
    ],
)
def test_a_wrong_card_is_refused_with_the_cause(folder, change, message):
    card = folder / "model.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | change))
    with pytest.raises(biisca.BiiscaError, match=message):
        biisca.load(folder)


def test_the_command_gives_one_line_for_a_damaged_folder(folder, run_biisca):
    (folder / "model.onnx").write_bytes(b"")
    done = run_biisca("predict", "Great.", "--model", folder)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    assert "checksum" in done.stderr


def test_only_a_model_is_ever_overwritten(folder, detector):
    other = replace(detector.model, base_rate=0.3)
    with pytest.raises(biisca.BiiscaError, match="--overwrite"):
        write_model(other, folder)
    write_model(other, folder, overwrite=True)
    assert read_model(folder).base_rate == 0.3
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(biisca.BiiscaError, match="other than a model"):
        write_model(other, folder, overwrite=True)
    assert [path.name for path in folder.parent.iterdir()] == ["model"]


def test_calibration_recovers_known_odds_from_imbalanced_labels():
    generator = np.random.default_rng(0)
    labels = generator.random(40_000) < 0.1
    evidence = generator.normal(np.where(labels, 1, -1))  # its log likelihood ratio is 2 * evidence
    calibration = fit_calibration(4 * evidence + 3, labels)
    assert (calibration.slope, calibration.intercept) == pytest.approx((0.5, -1.5), abs=0.06)
