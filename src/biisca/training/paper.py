"""The preset `paper`: the network, preprocessing and training of the paper, to the letter."""

from dataclasses import asdict, dataclass, field, replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from biisca.detection.folder import Settings
from biisca.errors import BiiscaError
from biisca.text.pairs import PreparedPairs
from biisca.text.paper import PaperTokeniser
from biisca.training.blueprint import Blueprint
from biisca.training.fasttext import VectorSettings, WordVectors, train_fasttext
from biisca.training.loop import Schedule
from biisca.training.network import BiIsca, LstmEncoder, NetworkSettings, Output

# The paper does not say what early stopping watches. The loss turns up epochs before the accuracy peaks.
_SCHEDULE = Schedule(stop_on="accuracy")
_SHARD_TOKENS = 5000


@dataclass(frozen=True)
class PaperSettings:
    """Section 4.3, with a setting wherever the paper is silent. The defaults are its Reddit variant."""

    vectors: VectorSettings = field(default_factory=VectorSettings)
    network: NetworkSettings = field(default_factory=NetworkSettings)
    schedule: Schedule = _SCHEDULE
    # The vectors of words seen this often keep training; None freezes all. Only with trained vectors does the
    # network come near the paper's 1.12 million trainable parameters.
    trained_from_count: int | None = 1
    pad_left: bool = False
    unit_vectors: bool = False  # scale each row of the table to length 1 before training
    keras_weights: bool = True  # start as Keras would, whose defaults the paper's LeakyReLU has; else as PyTorch


VARIANTS = {
    "reddit": PaperSettings(),
    "twitter": PaperSettings(
        VectorSettings(window=5), NetworkSettings(fixed_length=40), replace(_SCHEDULE, batch_size=500)
    ),
}


class FastTextEmbedding(nn.Module):
    """A token's vector is the mean of its rows in the table; padding's is zero."""

    def __init__(self, table: Tensor, trained_rows: int, length: int) -> None:
        super().__init__()
        self.text_shape = (length, table.shape[1])
        self.trained = nn.Parameter(table[:trained_rows].clone(), requires_grad=trained_rows > 0)
        self.fixed: Tensor
        self.register_buffer("fixed", table[trained_rows:].clone(), persistent=False)  # no checkpoint needs it

    def forward(self, rows: Tensor) -> Tensor:
        """From table rows (B, n, pieces) to vectors (B, n, d)."""
        count = self.trained.shape[0]
        vectors = _sum_of_rows(self.fixed, rows - count)
        if self.trained.requires_grad:
            known = rows[..., :1]  # a known word has only this piece
            vectors = vectors + _sum_of_rows(self.trained, known.masked_fill(known >= count, -1))
        means = vectors / (rows >= 0).sum(2, keepdim=True).clamp(min=1)
        return means.reshape(-1, *self.text_shape)  # tells the export that n is fixed, and so the features' number


def _sum_of_rows(table: Tensor, rows: Tensor) -> Tensor:
    """Negative rows count as zero."""
    return (functional.embedding(rows.clamp(min=0), table) * (rows >= 0).unsqueeze(3)).sum(2)


class ShardedBiIsca(BiIsca):
    """The same network. On a CPU it trains on the paper's large batches a part at a time, which stays in the cache."""

    def forward(self, context_ids: Tensor, reply_ids: Tensor) -> Output:
        forward = super().forward
        if not self.training or context_ids.is_cuda:
            return forward(context_ids, reply_ids)
        size = max(_SHARD_TOKENS // context_ids.shape[1], 1)
        parts = map(forward, context_ids.split(size), reply_ids.split(size), strict=True)  # type: ignore[no-untyped-call]
        return Output(*map(torch.cat, zip(*parts, strict=True)))


def paper_blueprint(train: PreparedPairs, *, variant: str = "reddit", seed: int = 0) -> Blueprint:
    """Train FastText on the training texts, and set the paper's network on its vectors."""
    if variant not in VARIANTS:
        raise BiiscaError(f"The paper's variants are {' and '.join(VARIANTS)}, not {variant!r}.")
    settings = VARIANTS[variant]
    return blueprint_on(WordVectors.of(train_fasttext(train, settings.vectors, seed)), settings, seed)


def blueprint_on(vectors: WordVectors, settings: PaperSettings, seed: int) -> Blueprint:
    """The paper's network on vectors that are already trained."""
    length, least = settings.network.fixed_length, settings.trained_from_count
    if length is None:
        raise ValueError("the paper's network reads texts of one fixed length")
    torch.manual_seed(seed)
    trained_rows = 0 if least is None else int((vectors.counts >= least).sum())
    table = torch.from_numpy(vectors.table)
    embedding = FastTextEmbedding(functional.normalize(table) if settings.unit_vectors else table, trained_rows, length)
    encoder = LstmEncoder(embedding, settings.vectors.size, settings.network.width, masked=False)
    network = ShardedBiIsca(encoder, settings.network)
    return Blueprint(
        PaperTokeniser(
            vectors.words,
            buckets=settings.vectors.buckets,
            length=length,
            slang=settings.vectors.slang,
            pad_left=settings.pad_left,
        ),
        network.apply(start_as_keras) if settings.keras_weights else network,
        replace(settings.schedule, seed=seed),
        Settings("paper"),
        provenance={"fasttext": asdict(settings.vectors)},
    )


@torch.no_grad()
def start_as_keras(layer: nn.Module) -> None:
    """Glorot's weights, orthogonal recurrent ones, and biases of zero but for a forget gate of one."""
    if not isinstance(layer, nn.Linear | nn.LSTM):
        return
    for name, value in layer.named_parameters():
        if name.startswith("weight"):
            (nn.init.orthogonal_ if name.startswith("weight_hh") else nn.init.xavier_uniform_)(value)
        else:
            value.zero_()
            if name.startswith("bias_ih"):
                value.chunk(4)[1].fill_(1)  # the gates are input, forget, cell and output
