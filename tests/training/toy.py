"""A toy task in which only the clash of context and reply gives the label."""

import random
from types import SimpleNamespace

import numpy as np

NEWS = {True: ["refunded", "upgraded", "fixed"], False: ["cancelled", "lost", "broken"]}
FEELINGS = {True: ["Wonderful", "Great", "Lovely"], False: ["Awful", "Terrible", "Dreadful"]}
_TOKENISERS = {"deberta-v2": "DebertaV2Tokenizer", "roberta": "RobertaTokenizer", "bert": "BertTokenizer"}
_DEBERTA_V3 = {
    "relative_attention": True,
    "position_buckets": 16,
    "share_att_key": True,
    "pos_att_type": ["p2c", "c2p"],
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
}


def toy_pairs(count, seed=0):
    chance, contexts, replies, labels = random.Random(seed), [], [], []
    for _ in range(count):
        good_news, pleased = chance.random() < 0.5, chance.random() < 0.5
        contexts.append(f"Order {chance.randrange(10**5)} was {chance.choice(NEWS[good_news])}")
        replies.append(f"{chance.choice(FEELINGS[pleased])} news about {chance.randrange(10**5)}")
        labels.append(good_news != pleased)
    return SimpleNamespace(replies=replies, contexts=contexts, labels=np.array(labels))


def write_tiny_encoder(folder, family="deberta-v2"):
    """A random two-layer encoder with a vocabulary of its own, as `--encoder` takes it."""
    import torch
    import transformers

    pairs = toy_pairs(50)
    blank = getattr(transformers, _TOKENISERS[family])()
    tokeniser = blank.train_new_from_iterator([*pairs.contexts, *(f" {reply}" for reply in pairs.replies)], 400)
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=len(tokeniser),
        hidden_size=64,
        num_hidden_layers=2,
        num_attention_heads=4,
        intermediate_size=256,
        pad_token_id=tokeniser.pad_token_id,
        initializer_range=0.1,
        **(_DEBERTA_V3 if family == "deberta-v2" else {}),
    )
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    tokeniser.save_pretrained(folder)
    return str(folder)
