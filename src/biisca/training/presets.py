"""The presets `fast` and `accurate`. The preset `paper` is in `paper.py`."""

import json
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor

from biisca.detection.folder import Settings, read_model
from biisca.text.subwords import Frame, SubwordTokeniser
from biisca.training.blueprint import Blueprint
from biisca.training.compression import RoundedEmbedding, quantise_transformer, stored_embeddings
from biisca.training.deberta import Deberta
from biisca.training.encoders import SubwordEmbedding, TransformerEncoder
from biisca.training.loop import Schedule
from biisca.training.network import BiIsca, LstmEncoder, NetworkSettings
from biisca.training.pretrained import load_encoder, pair_tokeniser

DEFAULT_ENCODER = "cross-encoder/nli-deberta-v3-xsmall"

# Tokens read from the (start, end) of a long text.
REPLY_TOKENS = (64, 64)
ACCURATE_CONTEXT_TOKENS = (32, 16)
FAST_CONTEXT_TOKENS = (12, 8)

FAST_NETWORK = NetworkSettings(width=16, filters=16, fixed_length=None, dropout=0.05)
FAST_EMBEDDING_SIZE = 31  # 32 with the input that marks padding
ACCURATE_NETWORK = NetworkSettings(width=96, filters=64, fixed_length=None, dropout=0.1)

FINE_TUNING: dict[str, Any] = {
    "l2": 0.0,
    "weight_decay": 0.01,
    "warm_up": 0.06,
    "max_gradient_norm": 1.0,
}


def fast_blueprint(encoder: str | None = None) -> Blueprint:
    """Two BiLSTMs over subword vectors: the bundled model's, or else an encoder's, cut down by PCA."""
    if encoder is None:
        bundled = read_model("fast")
        vocabulary = Tokenizer.from_str(json.loads(bundled.tokeniser)["vocabulary"])
        return lstm_blueprint(vocabulary, stored_embeddings(bundled.graph), FAST_NETWORK, source="fast")
    transformer, vocabulary = load_encoder(encoder)
    table = principal_components(transformer.get_input_embeddings().weight, FAST_EMBEDDING_SIZE)
    return lstm_blueprint(vocabulary, table, FAST_NETWORK, source=_public_name(encoder))


def lstm_blueprint(vocabulary: Tokenizer, table: Tensor, settings: NetworkSettings, *, source: str) -> Blueprint:
    """The preset `fast` at any size. `source` names where the table of vectors came from."""
    start = vocabulary.encode("").ids[:1]  # so that a missing context still has one state
    embedding = SubwordEmbedding(table, dropout=settings.dropout)
    return Blueprint(
        SubwordTokeniser(
            vocabulary, context=Frame(*FAST_CONTEXT_TOKENS, before=start), reply=Frame(*REPLY_TOKENS, before=start)
        ),
        BiIsca(LstmEncoder(embedding, table.shape[1], settings.width, masked=True), settings),
        Schedule(
            epochs=5,
            patience=2,
            batch_size=64,
            learning_rate=3e-3,
            pretrained_learning_rate=2e-3,
            by_length="each",
            **FINE_TUNING,
        ),
        Settings("fast", batch_size=24),
        provenance={"embeddings": source},
        phrase_share=0.4,
        before_export=embedding.round,
    )


def accurate_blueprint(encoder: str | None = None) -> Blueprint:
    """Bi-ISCA's attention and blocks over a pretrained transformer."""
    transformer, vocabulary = load_encoder(encoder or DEFAULT_ENCODER)
    # Rounded before training, so that the layers above learn to read the table that ships.
    transformer.set_input_embeddings(RoundedEmbedding(transformer.get_input_embeddings().weight))
    return Blueprint(
        pair_tokeniser(vocabulary, context=ACCURATE_CONTEXT_TOKENS, reply=REPLY_TOKENS),
        BiIsca(TransformerEncoder(transformer, ACCURATE_NETWORK.width), ACCURATE_NETWORK),
        Schedule(
            epochs=3,
            patience=2,
            batch_size=32,
            learning_rate=5e-4,
            pretrained_learning_rate=7e-5,
            half_precision=True,
            by_length="total",
            **FINE_TUNING,
        ),
        Settings("accurate", batch_size=1),
        provenance={"encoder": _public_name(encoder or DEFAULT_ENCODER)},
        before_export=transformer.store_positions if isinstance(transformer, Deberta) else lambda: None,
        after_export=quantise_transformer,
    )


def _public_name(encoder: str) -> str:
    """A model folder gets shared, so it names a local encoder without its path."""
    return Path(encoder).resolve().name if Path(encoder).is_dir() else encoder


def principal_components(table: Tensor, size: int) -> Tensor:
    """A table's rows in fewer numbers."""
    centred = (table - table.mean(0)).detach()
    _, directions = torch.linalg.eigh(centred.T @ centred)
    reduced: Tensor = centred @ directions[:, -size:]
    return reduced * (0.5 / reduced.std())
