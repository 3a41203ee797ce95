"""RoBERTa-base as it is usually fine-tuned: the rival in accuracy and in speed."""

from typing import Any

import torch
from torch import Tensor, nn

from biisca.text.subwords import SubwordTokeniser
from biisca.training.encoders import read_together
from biisca.training.presets import ACCURATE_CONTEXT_TOKENS, REPLY_TOKENS
from biisca.training.pretrained import load_encoder, pair_tokeniser

ROBERTA = "FacebookAI/roberta-base"


class PlainClassifier(nn.Module):
    """RoBERTa's own classification head, on the first token's state."""

    def __init__(self, transformer: Any) -> None:
        super().__init__()
        size = transformer.config.hidden_size
        self.pretrained = transformer
        self.head = nn.Sequential(nn.Dropout(0.1), nn.Linear(size, size), nn.Tanh(), nn.Linear(size, 1))

    def forward(self, context: Tensor, reply: Tensor) -> tuple[Tensor]:
        return (self.head(read_together(self.pretrained, context, reply)[0][:, 0]).squeeze(1),)


def plain_roberta() -> tuple[PlainClassifier, SubwordTokeniser]:
    """The untrained classifier, and a tokeniser that reads as much of a text as `accurate` does."""
    torch.manual_seed(0)
    transformer, vocabulary = load_encoder(ROBERTA)
    return PlainClassifier(transformer), pair_tokeniser(vocabulary, context=ACCURATE_CONTEXT_TOKENS, reply=REPLY_TOKENS)
