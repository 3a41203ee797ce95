"""The training loop of every network: early stopping, checkpoints by the clock, and exact resuming."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from hashlib import sha256
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, Literal

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.metrics import log_loss, roc_auc_score
from torch import Tensor, nn
from torch.nn import functional

from biisca.errors import BiiscaError
from biisca.outputs import replacing
from biisca.text.tokens import EncodedPairs, Indices

# Pairs are sorted by length within this many batches: little padding, yet batches differ each epoch.
_BATCHES_PER_POOL = 64


@dataclass(frozen=True)
class Examples:
    """Encoded pairs and what to learn of them."""

    pairs: EncodedPairs
    targets: NDArray[np.float32]  # labels, or a teacher's probabilities


@dataclass(frozen=True)
class Schedule:
    """How a network learns. The defaults are the paper's for Reddit (section 4.3)."""

    epochs: int = 20
    patience: int = 5
    stop_on: Literal["loss", "accuracy"] = "loss"  # which dev figure picks the best epoch
    batch_size: int = 2000
    learning_rate: float = 0.01
    pretrained_learning_rate: float | None = None  # for parameters under a module named `pretrained`
    l2: float = 0.01  # times the squared weights of the feed-forward layers, added to the loss
    weight_decay: float = 0.0
    warm_up: float | None = None  # the share of steps over which the rate rises, then falls to 0; None keeps it
    max_gradient_norm: float | None = None
    by_length: Literal["each", "total"] | None = None  # batch pairs whose texts are of like lengths
    half_precision: bool = False  # bfloat16, where the hardware has it
    seed: int = 0


@dataclass(frozen=True)
class EpochReport:
    """Dev metrics after an epoch."""

    epoch: int
    train_loss: float
    dev_loss: float
    dev_accuracy: float
    dev_roc_auc: float

    def __str__(self) -> str:
        return (
            f"epoch {self.epoch}: train loss {self.train_loss:.4f}, dev loss {self.dev_loss:.4f}, "
            f"accuracy {self.dev_accuracy:.4f}, ROC AUC {self.dev_roc_auc:.4f}"
        )


@dataclass(frozen=True)
class Watcher:
    """Who hears of a run's progress, and where it is saved."""

    on_step: Callable[[int, int], None] = lambda done, total: None
    on_epoch: Callable[[EpochReport], None] = lambda report: None
    checkpoint: Path | None = None  # a run continues from this file if it exists
    checkpoint_seconds: float = 60.0


@dataclass
class _Position:
    """How far a run has come."""

    step: int = 0
    epoch_loss: Tensor = field(default_factory=lambda: torch.zeros(()))
    reports: list[dict[str, Any]] = field(default_factory=list)
    best_weights: dict[str, Tensor] = field(default_factory=dict)

    def history(self) -> list[EpochReport]:
        return [EpochReport(**report) for report in self.reports]

    def epochs_since_best(self, schedule: Schedule) -> int:
        return len(self.reports) - best_epoch(self.history(), schedule).epoch if self.reports else 0


def best_epoch(reports: list[EpochReport], schedule: Schedule) -> EpochReport:
    """The epoch whose weights a run keeps."""
    return min(reports, key=lambda report: report.dev_loss if schedule.stop_on == "loss" else -report.dev_accuracy)


def best_device() -> torch.device:
    """CUDA when present."""
    torch.backends.cuda.enable_cudnn_sdp(False)  # it compiles anew for each shape, and ours differ in every batch
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fit(
    network: nn.Module, train: Examples, dev: Examples, schedule: Schedule, watcher: Watcher | None = None
) -> list[EpochReport]:
    """Train a network whose first output is the logit, and leave it with its best epoch's weights."""
    run = _Run(network, train, schedule, watcher or Watcher())
    position = run.position
    while len(position.reports) < schedule.epochs and position.epochs_since_best(schedule) < schedule.patience:
        epoch = len(position.reports)
        with _without_denormals():
            train_loss = run.train_epoch(epoch)
        logits = predict_logits(network, dev.pairs, half_precision=schedule.half_precision)
        report = _report(epoch + 1, train_loss, logits, dev)
        position.reports.append(asdict(report))
        if position.epochs_since_best(schedule) == 0:
            position.best_weights = {name: value.clone() for name, value in network.state_dict().items()}
        run.save_if_due()
        run.watcher.on_epoch(report)
    network.load_state_dict(position.best_weights)
    return position.history()


def predict_logits(
    network: nn.Module, pairs: EncodedPairs, *, batch_size: int = 256, half_precision: bool = False
) -> NDArray[np.float64]:
    """The network's logit for every pair, on whichever device it is."""
    network.eval()
    device = next(network.parameters()).device
    batches = pairs.batches_by_length(np.arange(len(pairs)), batch_size)
    with torch.no_grad(), _precision(device, half_precision):
        parts = [network(*batch_tensors(pairs, rows, device))[0] for rows in batches]
    logits = np.empty(len(pairs))
    logits[np.concatenate(batches)] = torch.cat(parts).float().cpu().numpy()
    return logits


def batch_tensors(pairs: EncodedPairs, rows: Indices, device: torch.device) -> list[Tensor]:
    """A batch's context and reply ids on a device."""
    return [_on(device, ids) for ids in pairs.batch(rows)]


def _on(device: torch.device, values: NDArray[Any]) -> Tensor:
    return torch.from_numpy(values).to(device, non_blocking=True)


@contextmanager
def _without_denormals() -> Iterator[None]:
    """Gradients that vanish along a text would otherwise take a CPU's slow path."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


def _precision(device: torch.device, half_precision: bool) -> torch.autocast:
    # A processor without bfloat16 instructions would imitate them, which is slower than full precision.
    features = torch.cpu.get_capabilities()
    is_native = device.type == "cuda" or features.get("avx512_bf16") or features.get("amx_bf16")
    return torch.autocast(device.type, torch.bfloat16, enabled=half_precision and bool(is_native))


def _report(epoch: int, train_loss: float, logits: NDArray[np.float64], dev: Examples) -> EpochReport:
    if not np.isfinite(logits).all():
        raise BiiscaError(f"Training diverged in epoch {epoch}. Try a lower learning rate or another seed.")
    labels = dev.targets >= 0.5
    loss = log_loss(labels, torch.from_numpy(logits).sigmoid().numpy())
    accuracy = np.mean((logits >= 0) == labels)
    roc_auc = roc_auc_score(labels, logits)
    return EpochReport(epoch, train_loss, float(loss), float(accuracy), float(roc_auc))


class _Run:
    """A network, its optimiser and its place in the schedule."""

    def __init__(self, network: nn.Module, train: Examples, schedule: Schedule, watcher: Watcher) -> None:
        self.device = best_device()
        self.network, self.train, self.schedule, self.watcher = network.to(self.device), train, schedule, watcher
        self.steps_per_epoch = -(-len(train.pairs) // schedule.batch_size)
        self.total_steps = self.steps_per_epoch * schedule.epochs
        self.optimiser = self._make_optimiser()
        self.peak_rates = [group["lr"] for group in self.optimiser.param_groups]
        # The paper's "feed-forward connections": the dense layers after the convolutions.
        self.penalised = [
            value
            for name, value in network.named_parameters()
            if schedule.l2 and name.startswith(("head.", "hidden.")) and name.endswith("weight")
        ]
        self.position = _Position()
        self.saved_at = time.monotonic()
        torch.manual_seed(schedule.seed)
        if watcher.checkpoint:
            self.identity = self._identity()
            if watcher.checkpoint.exists():
                self._restore(watcher.checkpoint)

    def train_epoch(self, epoch: int) -> float:
        """Take the steps that this epoch still lacks, and return its mean loss."""
        self.network.train()
        position = self.position
        for rows in self._batches(epoch)[position.step - epoch * self.steps_per_epoch :]:
            position.epoch_loss = position.epoch_loss + self._step(rows)
            position.step += 1
            self.save_if_due()
            self.watcher.on_step(position.step, self.total_steps)
        mean_loss, position.epoch_loss = float(position.epoch_loss) / self.steps_per_epoch, torch.zeros(())
        return mean_loss

    def save_if_due(self) -> None:
        if not self.watcher.checkpoint or time.monotonic() - self.saved_at < self.watcher.checkpoint_seconds:
            return
        state = {
            "identity": self.identity,
            "network": self.network.state_dict(),
            "optimiser": self.optimiser.state_dict(),
            "position": vars(self.position),
            "random": torch.get_rng_state(),
            "cuda_random": torch.cuda.get_rng_state_all() if self.device.type == "cuda" else [],
        }
        with replacing(self.watcher.checkpoint) as draft, draft.open("wb") as file:
            torch.save(state, file)
        self.saved_at = time.monotonic()

    def _restore(self, checkpoint: Path) -> None:
        try:
            state = torch.load(checkpoint, map_location="cpu", weights_only=True)
        except (RuntimeError, UnpicklingError, EOFError, OSError) as error:
            raise BiiscaError(f"The checkpoint {checkpoint} is damaged. Delete it to start again.") from error
        if state["identity"] != self.identity:
            raise BiiscaError(
                f"{checkpoint} is from a run with other data or settings. Repeat that command, or delete the file."
            )
        self.network.load_state_dict(state["network"])
        self.optimiser.load_state_dict(state["optimiser"])
        self.position = _Position(**state["position"])
        torch.set_rng_state(state["random"])
        if self.device.type == "cuda":
            torch.cuda.set_rng_state_all(state["cuda_random"])

    def _identity(self) -> str:
        shapes = [tuple(value.shape) for value in self.network.state_dict().values()]
        digest = sha256(repr((self.schedule, shapes)).encode())
        for values in (self.train.pairs.contexts.ids, self.train.pairs.replies.ids, self.train.targets):
            digest.update(values.tobytes())
        return digest.hexdigest()

    def _make_optimiser(self) -> torch.optim.Optimizer:
        schedule = self.schedule
        groups: dict[tuple[float, float], list[Tensor]] = {}
        for name, value in self.network.named_parameters():
            if value.requires_grad:
                rate = schedule.pretrained_learning_rate if "pretrained" in name.split(".") else None
                decay = schedule.weight_decay if value.dim() > 1 else 0.0
                groups.setdefault((rate or schedule.learning_rate, decay), []).append(value)
        return torch.optim.AdamW(
            [{"params": values, "lr": rate, "weight_decay": decay} for (rate, decay), values in groups.items()],
            fused=True,
        )

    def _batches(self, epoch: int) -> list[Indices]:
        """An epoch's batches. They follow from the seed alone, so a resumed run draws the same."""
        generator = np.random.default_rng([self.schedule.seed, epoch])
        order, size = generator.permutation(len(self.train.pairs)), self.schedule.batch_size
        if not self.schedule.by_length:
            return np.split(order, range(size, len(order), size))
        pools = np.split(order, range(size * _BATCHES_PER_POOL, len(order), size * _BATCHES_PER_POOL))
        pairs = self.train.pairs
        split = pairs.batches_by_length if self.schedule.by_length == "each" else pairs.batches_by_total_length
        batches = [rows for pool in pools for rows in split(pool, size)]
        return [batches[index] for index in generator.permutation(len(batches))]

    def _step(self, rows: Indices) -> Tensor:
        schedule, train = self.schedule, self.train
        for group, peak in zip(self.optimiser.param_groups, self.peak_rates, strict=True):
            group["lr"] = peak * self._rate_factor()
        with _precision(self.device, schedule.half_precision):
            logits = self.network(*batch_tensors(train.pairs, rows, self.device))[0]
        targets = _on(self.device, train.targets[rows])
        loss = functional.binary_cross_entropy_with_logits(logits.float(), targets)  # equation 22
        self.optimiser.zero_grad()
        torch.autograd.backward(loss + schedule.l2 * sum(value.square().sum() for value in self.penalised))
        if schedule.max_gradient_norm:
            nn.utils.clip_grad_norm_(self.network.parameters(), schedule.max_gradient_norm)
        self.optimiser.step()
        return loss.detach()

    def _rate_factor(self) -> float:
        warm_up = self.schedule.warm_up
        if warm_up is None:
            return 1.0
        done = (self.position.step + 0.5) / self.total_steps
        return min(done / warm_up, (1 - done) / (1 - warm_up))
