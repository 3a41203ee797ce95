"""A transformer fine-tuned in the usual way: the bundled models' teacher, and their rival in the benchmarks."""

from typing import Any

from torch import Tensor, nn

from biisca.training.encoders import read_together


class PlainClassifier(nn.Module):
    """RoBERTa's own classification head, on the first token's state."""

    def __init__(self, transformer: Any) -> None:
        super().__init__()
        size = transformer.config.hidden_size
        self.pretrained = transformer
        self.head = nn.Sequential(nn.Dropout(0.1), nn.Linear(size, size), nn.Tanh(), nn.Linear(size, 1))

    def forward(self, context: Tensor, reply: Tensor) -> tuple[Tensor]:
        return (self.head(read_together(self.pretrained, context, reply)[0][:, 0]).squeeze(1),)
