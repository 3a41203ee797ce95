import io
import json
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.console import Console
from scipy.special import logit

from biisca import BiiscaError, Detector
from biisca.detection.explanation_layout import probability_text
from biisca.detection.graph import ATTENTION

REPLY, CONTEXT = "Oh wonderful, antidisestablishmentarianism AGAIN 🙄", "Your flight is cancelled."
MARKUP = "<script>alert(1)</script> [bold]$x^$ \x1b[31mred &amp;"


def texts(words):
    return [word.text for word in words]


def test_it_gives_the_users_words_and_the_detectors_probabilities(detector):
    explanation = detector.explain(REPLY, CONTEXT)
    assert (texts(explanation.reply), texts(explanation.context)) == (REPLY.split(), CONTEXT.split())
    with_context, alone = detector.probabilities([REPLY, REPLY], [CONTEXT, None])
    assert explanation.verdict.probability == pytest.approx(with_context, abs=1e-4)
    assert explanation.probability_without_context == pytest.approx(alone, abs=1e-4)
    assert detector.explain(REPLY).probability_without_context is None


def test_an_effect_is_the_fall_in_log_odds_when_the_word_is_deleted(detector):
    def without(text):
        words = text.split()
        return [" ".join(words[:index] + words[index + 1 :]) for index in range(len(words))]

    explanation = detector.explain(REPLY, CONTEXT)
    pairs = [(REPLY, context) for context in without(CONTEXT)] + [(reply, CONTEXT) for reply in without(REPLY)]
    falls = logit(explanation.verdict.probability) - logit(detector.probabilities(*zip(*pairs, strict=True)))
    assert [word.effect for word in explanation.context + explanation.reply] == pytest.approx(falls, abs=1e-3)


def test_attention_is_the_graphs_averaged_over_a_words_tokens(detector):
    reply, context = ["so", "antidisestablishmentarianism"], ["Your", "flight"]
    batch = detector.tokeniser.encode([context], [reply]).batch(np.array([0]))
    raw = {name: scores[0] for name, scores in zip(ATTENTION, detector.graph.run(batch, ATTENTION), strict=True)}
    explanation = detector.explain(" ".join(reply), " ".join(context))
    # A start token comes first, and only the long word has several pieces.
    for way in ("forward", "backward"):
        over_reply = [raw[f"reply_{way}"][1], raw[f"reply_{way}"][2:].mean()]
        assert [getattr(word, way) for word in explanation.reply] == pytest.approx(over_reply, abs=1e-5)
        assert [getattr(word, way) for word in explanation.context] == pytest.approx(raw[f"context_{way}"][1:])


@pytest.mark.parametrize(("reply", "status", "probability"), [("", "empty", None), ("Nice one /s", "marked", 1.0)])
def test_a_reply_that_the_model_does_not_judge_has_no_weights(detector, reply, status, probability):
    explanation = detector.explain(reply, CONTEXT)
    assert (explanation.verdict.status, explanation.verdict.probability) == (status, probability)
    assert {word.effect for word in explanation.context + explanation.reply} == {None}


def test_a_slow_model_gets_a_bounded_number_of_calls_on_long_text(detector, monkeypatch):
    slow = Detector(replace(detector.model, settings=replace(detector.model.settings, batch_size=1)))
    calls, run = [], slow.graph.run
    monkeypatch.setattr(slow.graph, "run", lambda *arguments: calls.append(1) or run(*arguments))
    explanation = slow.explain("what a great day " * 6000, "it rained again " * 6000)
    assert len(calls) <= 20
    assert explanation.verdict.status == "truncated"
    first, middle, last = explanation.reply[0], explanation.reply[len(explanation.reply) // 2], explanation.reply[-1]
    assert first.effect is not None and last.effect is not None and middle.effect is None
    assert explanation.to_html().count("[…]") == 6


@settings(max_examples=60)
@given(st.text(max_size=60), st.none() | st.text(max_size=60))
def test_any_text_is_explained_as_it_is_predicted(detector, reply, context):
    explanation, verdict = detector.explain(reply, context), detector.predict(reply, context)
    assert explanation.verdict.status == verdict.status
    assert explanation.verdict.probability == pytest.approx(verdict.probability, abs=1e-3)
    assert all(-1 <= word.highlight <= 1 for word in explanation.context + explanation.reply)
    assert json.loads(json.dumps(explanation.to_dict(), allow_nan=False))["status"] == verdict.status
    ElementTree.fromstring(explanation.to_html().replace("<details open>", "<details>"))


def test_markup_stays_text_in_every_drawing(detector, tmp_path):
    explanation = detector.explain(MARKUP, MARKUP)
    assert "<script>" not in explanation._repr_html_() and "&lt;script&gt;" in explanation._repr_html_()

    terminal = Console(file=io.StringIO(), force_terminal=True, color_system="truecolor", width=200)
    terminal.print(explanation)
    shown = terminal.file.getvalue()
    assert "[bold]$x^$" in shown and "\x1b[31m" not in shown and "48;2;" in shown

    explanation.save_heat_map(tmp_path / "map.svg")
    drawn = [element.text for element in ElementTree.parse(tmp_path / "map.svg").findall(".//{*}text")]
    assert drawn.count("<script>alert(1)</script>") == drawn.count("[bold]$x^$") == 6


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_heat_map_is_written_by_its_extension_and_replaces_nothing(detector, tmp_path):
    explanation = detector.explain(REPLY, CONTEXT)
    explanation.save_heat_map(tmp_path / "map.PNG")
    assert (tmp_path / "map.PNG").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(BiiscaError, match="already exists"):
        explanation.save_heat_map(tmp_path / "map.PNG")
    with pytest.raises(BiiscaError, match=r"\.svg or \.png"):
        explanation.save_heat_map(tmp_path / "map.gif")


def test_a_shown_probability_never_contradicts_its_verdict():
    assert list(map(probability_text, (0.4999, 0.5, 0.9999, 0.0001))) == ["0.49", "0.50", "0.99", "0.01"]


def test_predict_prints_a_sentence_json_or_an_explanation(detector, run_biisca, tmp_path):
    command = ("predict", REPLY, "--context", "Hello", "--context", CONTEXT, "--model", "fast")
    probability = detector.predict(REPLY, CONTEXT).probability
    assert f"(probability {probability_text(probability)})." in run_biisca(*command).stdout
    explained = json.loads(run_biisca(*command, "--explain", "--json", "--heat-map", tmp_path / "map.svg").stdout)
    assert explained["probability"] == pytest.approx(probability, abs=1e-3)
    assert [word["text"] for word in explained["context"]] == CONTEXT.split()
    assert (tmp_path / "map.svg").exists()
