"""`POST /v1/score`: verdicts, and explanations if asked."""

from typing import Annotated, Any

from fastapi import FastAPI
from pydantic import BaseModel, ConfigDict, Field, ValidatorFunctionWrapHandler, WrapValidator
from pydantic_core import PydanticCustomError, ValidationError

from biisca.detection.explanation import Explanation, WeightedWord
from biisca.detection.results import Verdict
from biisca.service.batching import Batcher, Pair
from biisca.service.json_route import add_json_route
from biisca.text.pairs import Status


def one_message(message: str) -> WrapValidator:
    """For a field of several shapes: say what they are, where pydantic would find fault with each."""

    def validate(value: Any, check: ValidatorFunctionWrapHandler) -> Any:
        try:
            return check(value)
        except ValidationError:
            raise PydanticCustomError("shape", message) from None

    return WrapValidator(validate)


class _Strict(BaseModel):
    # A misspelt "context" that was ignored would give a wrong score, and no sign of it.
    model_config = ConfigDict(extra="forbid", strict=True)


class Item(_Strict):
    """A reply and what it answers."""

    reply: str | None = Field(description="The text to judge. A blank or null one gets the status `empty`.")
    context: Annotated[
        str | Annotated[list[str], Field(fail_fast=True)] | None,
        one_message("Input should be a string, a list of strings or null"),
    ] = Field(None, description="What it answers: a string, or the earlier turns with the oldest first.")


class ScoreRequest(_Strict):
    """Pairs to score."""

    items: list[Item] = Field(
        fail_fast=True,
        description="At most `max_client_batch_size` of `/info`.",
        examples=[[{"reply": "Wonderful, thanks.", "context": "Your flight is cancelled."}]],
    )
    explain: bool = Field(False, description="Add each word's weights. For at most `max_explained` items.")


class Reasons(BaseModel):
    """Why a reply got its verdict."""

    probability_without_context: float | None = Field(description="Null where the model judged no context.")
    context: tuple[WeightedWord, ...]
    reply: tuple[WeightedWord, ...]


class Result(BaseModel):
    """One reply's verdict."""

    probability: float | None = Field(description="Of sarcasm, at the model's base rate. Null without a verdict.")
    is_sarcastic: bool | None = Field(description="Whether the probability is 0.5 or more.")
    status: Status = Field(description="`empty` and `not_english` have no verdict.")
    explanation: Reasons | None = Field(None, description="Only if asked for.", exclude_if=lambda given: given is None)


class ScoreResponse(BaseModel):
    """One result for each item, in order."""

    results: list[Result]


def add_scoring(app: FastAPI, batcher: Batcher) -> None:
    """Add the route."""

    async def score(request: ScoreRequest) -> ScoreResponse:
        """Judge replies, each with what it answers."""
        pairs = [Pair(item.context, item.reply) for item in request.items]
        if request.explain:
            return ScoreResponse(results=list(map(_explained, await batcher.explain(pairs))))
        return ScoreResponse(results=list(map(_result, await batcher.score(pairs))))

    add_json_route(app, "/v1/score", score)


def _result(verdict: Verdict, reasons: Reasons | None = None) -> Result:
    return Result(
        probability=verdict.probability, is_sarcastic=verdict.is_sarcastic, status=verdict.status, explanation=reasons
    )


def _explained(explanation: Explanation) -> Result:
    return _result(explanation.verdict, Reasons.model_validate(explanation, from_attributes=True))
