"""More text for the teacher to label: GPT-2, tuned on the training mix, writes pairs in each corpus's manner.

A student learns most from text that the teacher was not trained on, and the corpora hold too little.
"""

import random
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

from biisca.training.loop import best_device
from recipes.corpora import Row
from recipes.mix import emphasised
from recipes.workshop import prepared, progress_printer

SHARES = {
    "sarc": 0.62,
    "contrast": 0.11,
    "figlang-twitter": 0.08,
    "isarcasm": 0.06,
    "goemotions": 0.05,
    "ghosh": 0.03,
    "standalone": 0.03,
    "casino": 0.02,
}
_SINCERE_ONLY = ("goemotions", "casino")
_CONTEXT_TOKENS, _PAIR_TOKENS = 30, 76
_TEMPERATURE = 0.85
_TUNING_BATCH = 192


class Generator:
    """Reads and writes a pair as: a token for its corpus and label, the context, a line break, the reply, the end."""

    def __init__(self, name: str) -> None:
        torch.manual_seed(0)
        self.device = best_device()
        self.vocabulary = AutoTokenizer.from_pretrained(name).backend_tokenizer
        self.model: Any = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32).to(self.device)
        self.end = self.model.config.eos_token_id
        (self.line_break,) = self.vocabulary.encode("\n").ids
        kinds = [(source, label) for source in SHARES for label in (False, True)]
        self.openers = {kind: self.vocabulary.get_vocab_size() + index for index, kind in enumerate(kinds)}
        self.model.resize_token_embeddings(max(self.openers.values()) + 1, pad_to_multiple_of=64, mean_resizing=False)
        with torch.no_grad():
            table = self.model.get_input_embeddings().weight
            table[self.vocabulary.get_vocab_size() :] += table[self.end]  # an opener starts out as "a new text"

    def tune(self, rows: list[Row]) -> None:
        """One pass over the mix, with the model-written rows three times."""
        written = [row for row in rows if row.source in ("contrast", "standalone")]
        sequences = self._sequences([row for row in emphasised(rows) + 2 * written if row.source in SHARES])
        chance = random.Random(0)
        sequences.sort(key=lambda ids: len(ids) + 12 * chance.random())
        batches = [sequences[start : start + _TUNING_BATCH] for start in range(0, len(sequences), _TUNING_BATCH)]
        chance.shuffle(batches)
        optimiser = torch.optim.AdamW(self.model.parameters(), 3e-4, fused=True)
        rates = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 50, 1 - step / len(batches)))
        show = progress_printer("tuning the generator")
        self.model.train()
        for step, batch in enumerate(batches, 1):
            longest = max(map(len, batch))
            ids = torch.tensor([sequence + [-100] * (longest - len(sequence)) for sequence in batch]).to(self.device)
            with torch.autocast(self.device.type, torch.bfloat16, enabled=self.device.type == "cuda"):
                states = self.model.transformer(ids[:, :-1].clamp(min=0), use_cache=False).last_hidden_state
                logits = functional.linear(states, self._output_table())
                loss = functional.cross_entropy(logits.flatten(0, 1), ids[:, 1:].flatten())
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            rates.step()
            show(step, len(batches))

    def write(self, count: int) -> list[Row]:
        """Up to `count` new pairs, with no label."""
        on_gpu = self.device.type == "cuda"
        self.model.eval().to(torch.bfloat16 if on_gpu else torch.float32)
        torch.cuda.empty_cache()
        chance, size = random.Random(0), 16_384 if on_gpu else 128
        rows, show, batch_count = [], progress_printer("writing"), -(-count // size)
        for batch in range(batch_count):
            sources = chance.choices(list(SHARES), list(SHARES.values()), k=size)
            openers = [
                self.openers[source, source not in _SINCERE_ONLY and chance.random() < 0.5] for source in sources
            ]
            sampled = self._sample(torch.tensor(openers, device=self.device)).tolist()
            texts = self.vocabulary.decode_batch([ids[: ids.index(self.end)] for ids in sampled])
            for source, text in zip(sources, texts, strict=True):
                context, _, reply = text.partition("\n")
                if reply.strip():
                    rows.append(Row(source, context.strip(), reply.strip(), None))
            show(batch + 1, batch_count)
        return list(dict.fromkeys(rows))

    def _sequences(self, rows: list[Row]) -> list[list[int]]:
        pairs = prepared(rows)
        contexts, replies = (
            self.vocabulary.encode_batch_fast([" ".join(words[:_PAIR_TOKENS]) for words in texts])
            for texts in (pairs.contexts, pairs.replies)
        )
        openers = [self.openers[row.source, row.target == 1] for row in rows]
        return [
            [opener, *context.ids[:_CONTEXT_TOKENS], self.line_break, *reply.ids, self.end][: _PAIR_TOKENS + 1]
            for opener, context, reply in zip(openers, contexts, replies, strict=True)
        ]

    @torch.no_grad()
    def _sample(self, tokens: Tensor) -> Tensor:
        """Continue each opener. Finished pairs leave the batch, which halves the work."""
        written = torch.full((len(tokens), _PAIR_TOKENS + 1), self.end, device=self.device)
        unfinished = torch.arange(len(tokens), device=self.device)
        ended = torch.zeros_like(tokens, dtype=torch.bool)
        cache = DynamicCache()
        table = self._output_table()
        for position in range(_PAIR_TOKENS):
            output = self.model.transformer(tokens.unsqueeze(1), cache, use_cache=True)
            logits = functional.linear(output.last_hidden_state[:, 0] / _TEMPERATURE, table)
            chances = logits.softmax(1, dtype=torch.float32)
            tokens = chances.div_(torch.empty_like(chances).exponential_()).argmax(1)  # a draw, without a sort
            written[unfinished, position] = tokens
            ended |= tokens == self.end
            if position % 4 == 3:
                (going,) = torch.where(~ended)
                if not len(going):
                    break
                cache.batch_select_indices(going)
                tokens, unfinished, ended = tokens[going], unfinished[going], ended[going]
        return written

    def _output_table(self) -> Tensor:
        """GPT-2's logits lie near -100, where bfloat16 is too coarse. A centred table moves them all to near 0."""
        return self.model.lm_head.weight - self.model.lm_head.weight.mean(0)
