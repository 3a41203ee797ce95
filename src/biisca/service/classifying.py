"""`POST /predict`, in the shapes that Hugging Face's text-embeddings-inference uses for classifiers."""

from typing import Annotated, Literal

from fastapi import FastAPI
from pydantic import BaseModel, ConfigDict, Field

from biisca.detection.calibration import log_odds
from biisca.detection.results import Verdict
from biisca.service.batching import Batcher, Pair
from biisca.service.json_route import add_json_route
from biisca.service.refusals import Refusal
from biisca.service.scoring import one_message

LABELS = ("not_sarcastic", "sarcastic")
_NEAREST_CERTAINTY = 1e-7  # a marked reply has probability 1, and JSON has no infinity for its logit

_Texts = Annotated[list[str], Field(min_length=1, max_length=2, fail_fast=True)]


class PredictRequest(BaseModel):
    """Other fields are ignored, as text-embeddings-inference does."""

    model_config = ConfigDict(strict=True)

    inputs: Annotated[
        str | _Texts | Annotated[list[_Texts], Field(min_length=1, fail_fast=True)],
        one_message("Input should be a reply, one pair [context, reply], or a batch [[reply], [context, reply], ...]"),
    ] = Field(
        description="A reply, one pair `[context, reply]`, or a batch `[[reply], [context, reply], ...]`.",
        examples=[["Your flight is cancelled.", "Wonderful, thanks."]],
    )
    raw_scores: bool = Field(False, description="Give logits, whose softmax is the two probabilities.")
    truncate: bool | None = Field(None, description="If false, refuse a reply that is longer than the model reads.")
    truncation_direction: Literal["left", "right", "Left", "Right"] = Field(
        "right", description="Accepted and not used: each model shortens text as it was trained to."
    )


class Prediction(BaseModel):
    """One label's score."""

    label: str = Field(description="`sarcastic` or `not_sarcastic`.")
    score: float


def add_classifying(app: FastAPI, batcher: Batcher, base_rate: float) -> None:
    """Add the route, under both of the paths that text-embeddings-inference gives it."""

    async def predict(request: PredictRequest) -> list[Prediction] | list[list[Prediction]]:
        """Classify as text-embeddings-inference does: both labels, the higher score first.

        A reply with no verdict gets the base rate.
        """
        given = [request.inputs] if isinstance(request.inputs, str) else request.inputs
        batch = [texts for texts in given if isinstance(texts, list)]
        pairs = [_pair(texts) for texts in batch or [[text for text in given if isinstance(text, str)]]]
        verdicts = await batcher.score(pairs)
        if request.truncate is False and any(verdict.status == "truncated" for verdict in verdicts):
            raise Refusal(413, "A reply is longer than the model reads. Shorten it, or set truncate to true.")
        predictions = [_predictions(verdict, base_rate, raw=request.raw_scores) for verdict in verdicts]
        return predictions if batch else predictions[0]

    add_json_route(app, "/predict", predict)
    add_json_route(app, "/", predict, described=False)


def _pair(texts: list[str]) -> Pair:
    return Pair(texts[0] if len(texts) == 2 else None, texts[-1])


def _predictions(verdict: Verdict, base_rate: float, *, raw: bool) -> list[Prediction]:
    probability = base_rate if verdict.probability is None else verdict.probability
    scores = (1 - probability, probability)
    if raw:
        half = log_odds(min(max(probability, _NEAREST_CERTAINTY), 1 - _NEAREST_CERTAINTY)) / 2
        scores = (-half, half)
    both = [Prediction(label=label, score=score) for label, score in zip(LABELS, scores, strict=True)]
    return sorted(both, key=lambda prediction: prediction.score)[::-1]  # at 0.5, `sarcastic` comes first
