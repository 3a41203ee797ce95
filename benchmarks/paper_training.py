"""Training the `paper` preset, against a plain PyTorch loop: `python -m benchmarks.paper_training --data DIR`.

Both train the same network on the same encoded pairs of balanced SARC, with the paper's batch
size and L2 penalty, and score the validation pairs after each epoch. FastText, which both would need, is not timed.
"""

from dataclasses import replace
from statistics import median
from time import perf_counter

import numpy as np
import torch
from torch.nn import functional
from torch.utils.data import DataLoader, TensorDataset

from benchmarks.options import parser_for
from benchmarks.pages import markdown_table, write_table
from biisca.research.corpora import read_corpus
from biisca.research.splits import PairedCorpus, labels_of, make_split, prepared, sample_of
from biisca.training.fasttext import VectorSettings, WordVectors, train_fasttext
from biisca.training.loop import Examples, best_device, fit
from biisca.training.network import BiIsca
from biisca.training.paper import PaperSettings, blueprint_on


def plain_loop(network, train, validation, schedule):
    device = best_device()
    network = BiIsca(network.encoder, network.settings).to(device)  # the preset's own takes a batch in parts
    optimiser = torch.optim.Adam(network.parameters(), lr=schedule.learning_rate)
    for _ in range(schedule.epochs):
        network.train()
        for context, reply, labels in DataLoader(train, schedule.batch_size, shuffle=True):
            logits = network(context.to(device), reply.to(device)).logit
            loss = functional.binary_cross_entropy_with_logits(logits, labels.to(device))
            optimiser.zero_grad()
            (loss + schedule.l2 * network.head.weight.square().sum()).backward()
            optimiser.step()
        network.eval()
        with torch.no_grad():
            for context, reply, _ in DataLoader(validation, schedule.batch_size):
                network(context.to(device), reply.to(device)).logit.cpu()


def as_dataset(examples):
    rows = examples.pairs.batch(np.arange(len(examples.pairs)))
    return TensorDataset(*map(torch.from_numpy, (*rows, examples.targets)))


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--share", type=float, default=0.25, help="of the pairs")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    split = make_split("sarc-balanced", PairedCorpus(read_corpus(arguments.data, "sarc")), seed=0)
    parts = [sample_of(pairs, arguments.share, seed=0) for pairs in (split.train, split.validation)]
    # Vectors of both parts: unseen words would cost the plain loop, which does not sort its batches, far more.
    vectors = WordVectors.of(train_fasttext(prepared(parts[0] + parts[1]), VectorSettings(epochs=1), seed=0))
    blueprint = blueprint_on(vectors, PaperSettings(), seed=0)
    examples = [
        Examples(blueprint.tokeniser.encode(words.contexts, words.replies), labels_of(pairs).astype(np.float32))
        for pairs, words in zip(parts, map(prepared, parts), strict=True)
    ]
    loops = {"plain PyTorch loop": (plain_loop, list(map(as_dataset, examples))), "biisca": (fit, examples)}

    rates = {name: [] for name in loops}
    for _ in range(arguments.rounds):  # in turns, so that a busy spell falls on both
        for name, (loop, data) in loops.items():
            network = blueprint_on(vectors, PaperSettings(), seed=0).network
            started = perf_counter()
            loop(network, *data, replace(blueprint.schedule, epochs=1))
            rates[name].append(len(parts[0]) / (perf_counter() - started))
    plain = median(rates["plain PyTorch loop"])
    rows = [[name, f"{median(rounds):,.0f}", f"{median(rounds) / plain:.2f}"] for name, rounds in rates.items()]
    write_table("speed.md", "training", markdown_table(["", "Pairs a second", "Times the plain loop"], rows))


if __name__ == "__main__":
    main()
