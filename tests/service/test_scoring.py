"""`/v1/score`, `/predict` and the monitoring routes."""

import json
from dataclasses import asdict

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from prometheus_client.parser import text_string_to_metric_families
from scipy.special import softmax

CONTEXT, REPLY = "Your flight is cancelled.", "Wonderful, thanks."
LONG = " ".join(f"and then the {number}th thing went wrong" for number in range(400))
JSON = {"Content-Type": "application/json"}


def close_to(verdict):
    return pytest.approx(asdict(verdict), abs=0.001)


def sarcasm_score(predictions):
    return {prediction["label"]: prediction["score"] for prediction in predictions}["sarcastic"]


def test_every_status_comes_back_in_order_as_the_library_gives_it(client, detector):
    replies = [REPLY, "", "Great plan /s", "Это совсем не английский текст, и он довольно длинный.", LONG, None]
    items = [{"reply": reply, "context": ["An older turn.", CONTEXT]} for reply in replies]
    results = client.post("/v1/score", json={"items": items}).json()["results"]
    assert [result["status"] for result in results] == ["ok", "empty", "marked", "not_english", "truncated", "empty"]
    assert results == [close_to(detector.predict(reply, CONTEXT)) for reply in replies]


texts = st.text(st.characters(), max_size=40) | st.sampled_from([REPLY, CONTEXT, "half an emoji \ud83d"])


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(texts, st.none() | texts | st.lists(texts, max_size=3)), max_size=4), st.booleans())
def test_any_text_scores_as_in_the_library(client, detector, pairs, explain):
    body = {"items": [{"reply": reply, "context": context} for reply, context in pairs], "explain": explain}
    results = client.post("/v1/score", content=json.dumps(body), headers=JSON).json()["results"]
    assert [result.pop("explanation", None) is not None for result in results] == [explain] * len(pairs)
    assert results == [close_to(detector.predict(*pair)) for pair in pairs]


def test_a_request_larger_than_one_batch_keeps_its_order(client, detector):
    replies = [f"{'so ' * (number % 9)}glad about delay {number}" for number in range(256)]
    results = client.post("/v1/score", json={"items": [{"reply": reply} for reply in replies]}).json()["results"]
    assert [result["probability"] for result in results] == pytest.approx(detector.probabilities(replies), abs=0.001)


def test_an_explanation_is_the_librarys(client, detector):
    body = {"items": [{"reply": REPLY, "context": CONTEXT}], "explain": True}
    (result,) = client.post("/v1/score", json=body).json()["results"]
    expected = detector.explain(REPLY, CONTEXT).to_dict()
    assert result["explanation"] == {
        name: expected[name] for name in ("probability_without_context", "context", "reply")
    }


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('{"items": [{"context": "SECRET"}]}', "items[0].reply: Field required"),
        ('{"items": [{"reply": "a"}, {"reply": "a", "SECRET": "b"}]}', "items[1]: Has an unknown field"),
        ('{"items": [{"reply": ["SECRET"]}]}', "items[0].reply: Input should be a valid string"),
        ('{"items": [{"reply": "a", "context": {"SECRET": 1}}]}', "items[0].context: Input should be a string, a list"),
        ('{"items": [], "explain": "SECRET"}', "explain: Input should be a valid boolean"),
        ('{"items": [], "SECRET\\ud83d": 1}', "request: "),
        ('["SECRET"]', "request: Input should be an object"),
        ('{"items": SECRET', "not JSON"),
        ("", "not JSON"),
        pytest.param("[" * 100_000, "nested too deeply", id="nested"),
        (b'{"items": [{"reply": "SECRET \xa3"}]}', "not UTF-8"),
    ],
)
def test_a_malformed_request_gets_its_cause_and_no_echo(client, body, cause):
    response = client.post("/v1/score", content=body, headers=JSON)
    assert response.status_code == 422
    assert cause in response.json()["error"]
    assert "SECRET" not in response.text


def test_json_sent_as_a_form_is_told_the_header(client):
    response = client.post("/v1/score", content="{}", headers={"Content-Type": "application/x-www-form-urlencoded"})
    assert response.status_code == 415
    assert "Content-Type: application/json" in response.json()["error"]


@pytest.mark.parametrize(("inputs", "context"), [(REPLY, None), ([REPLY], None), ([CONTEXT, REPLY], CONTEXT)])
@pytest.mark.parametrize("path", ["/predict", "/"])
def test_predict_reads_two_strings_as_one_pair(client, detector, path, inputs, context):
    predictions = client.post(path, json={"inputs": inputs, "parameters": {}}).json()
    assert {prediction["label"] for prediction in predictions} == {"sarcastic", "not_sarcastic"}
    assert predictions[0]["score"] >= predictions[1]["score"] == pytest.approx(1 - predictions[0]["score"])
    assert sarcasm_score(predictions) == pytest.approx(detector.predict(REPLY, context).probability, abs=1e-6)


def test_predict_reads_a_list_of_lists_as_a_batch_and_fills_in_the_base_rate(client, detector):
    inputs = [[CONTEXT, REPLY], [REPLY], [CONTEXT, ""], ["Sure /s"]]
    batch = client.post("/predict", json={"inputs": inputs}).json()
    expected = [*detector.probabilities([REPLY, REPLY], [CONTEXT, None]), detector.base_rate, 1]
    assert list(map(sarcasm_score, batch)) == pytest.approx(expected, abs=0.001)
    assert [batch[2][0]["label"], batch[3][0]["label"]] == ["not_sarcastic", "sarcastic"]

    for plain, raw in zip(
        batch, client.post("/predict", json={"inputs": inputs, "raw_scores": True}).json(), strict=True
    ):
        assert softmax([one["score"] for one in raw]) == pytest.approx([one["score"] for one in plain], abs=1e-6)


@pytest.mark.parametrize("inputs", [[], [[]], ["a", "b", "c"], [["a", "b", "c"]], ["a", ["b"]], 5, None])
def test_predict_refuses_other_shapes_and_names_the_right_ones(client, inputs):
    response = client.post("/predict", json={"inputs": inputs})
    assert (response.status_code, response.json()["error_type"]) == (422, "validation")
    assert "[context, reply]" in response.json()["error"]


@pytest.mark.parametrize(("truncate", "status"), [(None, 200), (True, 200), (False, 413)])
def test_predict_truncates_unless_told_not_to(client, truncate, status):
    body = {"inputs": LONG, "truncate": truncate, "truncation_direction": "Right"}
    assert client.post("/predict", json=body).status_code == status


def test_info_names_the_model_and_the_limits(client_with, detector):
    info = client_with(max_batch=64).get("/info").json()
    assert (info["model_label"], info["base_rate"]) == (detector.label, detector.base_rate)
    assert (info["max_client_batch_size"], info["max_explained"]) == (64, 2)
    assert info["model_type"]["classifier"]["id2label"] == {"0": "not_sarcastic", "1": "sarcastic"}


def test_metrics_count_requests_and_pairs_but_hold_no_callers_text(client):
    client.post("/v1/score", json={"items": [{"reply": "Sure /s"}, {"reply": ""}, {"reply": "Right /s"}]})
    client.get("/SECRET?SECRET")
    client.get("/static/SECRET")
    text = client.get("/metrics").text
    families = text_string_to_metric_families(text)
    counts = {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}
    assert counts["biisca_requests_total", "/v1/score", "200"] == 1
    assert counts["biisca_pairs_total", "marked"] == counts[("biisca_flagged_total",)] == 2
    assert counts[("biisca_queue_pairs",)] == 0
    assert "SECRET" not in text
