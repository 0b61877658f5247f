"""The training loop of nets and encoders. A killed run goes on from its checkpoint to the same weights."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray

from tactful.errors import RecipeError
from tactful.learn.cpu import QuickDropout, keep_freed_memory
from tactful.learn.int8 import int8_where_faster
from tactful.learn.progress import Progress
from tactful.learn.task import Task
from tactful.metrics import confusion_matrix, macro_f1
from tactful.recipes.learners import Cycle
from tactful.scorers.base import Rows
from tactful.scorers.classifiers.batches import (
    Inputs,
    bfloat16_where_native,
    by_length,
    device,
    logits_of,
)
from tactful.terminal import notify

CHECKPOINT_SECONDS = 60.0
# Batches are cut from pools of about this many shuffled rows, sorted by length.
_POOL_ROWS = 1600
# A batch of more tokens is run in parts, each padded on its own, and their gradients are summed.
_PART_TOKENS = 4096

Tensors = dict[str, torch.Tensor]
#: From a module's outputs for some rows, the loss of each.
Losses = Callable[[torch.Tensor, Rows], torch.Tensor]


@dataclass(frozen=True)
class Plan:
    epochs: int
    batch: int
    #: The learning rate, from the number of a batch and the number of all.
    rate: Callable[[int, int], float]
    focal_gamma: float = 0.0
    max_norm: float | None = None
    #: These rows are not learnt from. Training stops after `patience` epochs that did no better on them.
    development: Rows = field(default_factory=lambda: np.empty(0, np.intp))
    patience: int = 0
    allows_int8: bool = False


def on_device(values: NDArray[np.generic]) -> torch.Tensor:
    return torch.from_numpy(values).to(device())


def cyclic_rate(least: float, cycle: Cycle, step: int) -> float:
    """Smith's triangular cycle, whose height decays with each batch."""
    height = 1 - abs(step / cycle.half_batches % 2 - 1)
    return least + (cycle.top_rate - least) * height * cycle.decay**step


def warmed_rate(top: float, warmup: float, falls: bool, step: int, total: int) -> float:
    """It rises for the `warmup` share of the steps, and then stays or falls to nothing."""
    rising = int(warmup * total)
    if step < rising:
        return top * (step + 1) / rising
    return top * (1 - (step - rising) / (total - rising) if falls else 1)


def focal_loss(logits: torch.Tensor, targets: torch.Tensor, gamma: float) -> torch.Tensor:
    """For each row. With a gamma of 0 it is the cross-entropy."""
    losses = torch.nn.functional.cross_entropy(logits, targets, reduction="none")
    return losses * (-torch.expm1(-losses)).clamp(min=1e-12) ** gamma if gamma else losses


def shuffled_batches(
    rows: Rows, lengths: NDArray[np.int64], size: int, rng: np.random.Generator
) -> list[Rows]:
    rows, pool = rng.permutation(rows), size * max(_POOL_ROWS // size, 1)
    rows = rows[np.lexsort((lengths[rows], np.arange(len(rows)) // pool))]
    return [rows[start : start + size] for start in rng.permutation(range(0, len(rows), size))]


class Descent:
    def __init__(
        self, module: torch.nn.Module, inputs: Inputs, task: Task, plan: Plan, losses: Losses | None = None
    ) -> None:
        """Without `losses`, it learns the task's targets."""
        self.module, self.inputs, self.task, self.plan = module.to(device()), inputs, task, plan
        self.losses = losses or self._target_losses
        self.learnt = {name: tensor for name, tensor in module.named_parameters() if tensor.requires_grad}
        self.optimizer = torch.optim.Adam(self.learnt.values(), fused=True)
        self.step = self.last_gain = 0  # The epoch that last did better on the development rows.
        self.best_loss, self.best_f1 = math.inf, 0.0
        self.best: Tensors = {}

    def run(self) -> None:
        keep_freed_memory()
        plan, task = self.plan, self.task
        rows = np.setdiff1d(np.arange(len(task.targets)), plan.development)
        per_epoch = math.ceil(len(rows) / plan.batch)
        total = per_epoch * plan.epochs
        if task.checkpoint.exists():
            self._restore(task.checkpoint)
            notify(f"{task.title}: resuming after batch {self.step:,} of {total:,}")
        progress, saved = Progress(task.title, total, self.step), time.monotonic()
        for epoch in range(self.step // per_epoch, plan.epochs):
            if plan.patience and epoch > self.last_gain + plan.patience:
                break
            rng = np.random.default_rng([task.seed, epoch])
            for batch in shuffled_batches(rows, self.inputs.lengths, plan.batch, rng)[
                self.step % per_epoch :
            ]:
                loss = self._learn(batch, plan.rate(self.step, total))
                self.step += 1
                if plan.patience and self.step % per_epoch == 0:
                    self._keep_if_best(epoch)
                if time.monotonic() - saved >= CHECKPOINT_SECONDS:
                    self._save(task.checkpoint)
                    saved = time.monotonic()
                progress.update(self.step, loss)
        self.module.load_state_dict(self.best, strict=False)
        self.module.eval()

    def _learn(self, batch: Rows, rate: float) -> float:
        # Each batch has a seed of its own, so that a checkpoint needs no generator's state.
        rng = np.random.default_rng([self.task.seed, self.step, 1])
        torch.manual_seed(int(rng.integers(2**62)))
        self.module.train()
        total = 0.0
        for part in by_length(batch, self.inputs.lengths, _PART_TOKENS):
            with QuickDropout(rng), int8_where_faster(self.plan.allows_int8):
                logits = self._logits(part)
            # A short last batch, which holds the longest posts, weighs no more for each row than the others.
            loss = self._summed_loss(logits, part) / min(self.plan.batch, len(self.task.targets))
            loss.backward()  # type: ignore[no-untyped-call]
            total += loss.item()
        if not math.isfinite(total):
            raise RecipeError(f"{self.task.title}: training diverged; lower the recipe's rate")
        if self.plan.max_norm:
            torch.nn.utils.clip_grad_norm_(self.learnt.values(), self.plan.max_norm)
        self.optimizer.param_groups[0]["lr"] = rate
        self.optimizer.step()
        self.optimizer.zero_grad()
        return total

    def _logits(self, rows: Rows) -> torch.Tensor:
        with bfloat16_where_native():
            return logits_of(self.module, self.inputs, rows)

    def _target_losses(self, logits: torch.Tensor, rows: Rows) -> torch.Tensor:
        return focal_loss(logits, on_device(self.task.targets[rows]), self.plan.focal_gamma)

    def _summed_loss(self, logits: torch.Tensor, rows: Rows) -> torch.Tensor:
        return self.losses(logits, rows) @ on_device(self.task.weights[rows])

    def _keep_if_best(self, epoch: int) -> None:
        self.module.eval()
        with torch.no_grad():
            parts = list(by_length(self.plan.development, self.inputs.lengths, _PART_TOKENS))
            rows, logits = np.concatenate(parts), torch.cat([self._logits(part) for part in parts])
        loss, said = self._summed_loss(logits, rows).item(), logits.argmax(dim=1).cpu().numpy()
        f1 = float(macro_f1(confusion_matrix(self.task.targets[rows], said, self.task.label_count)))
        # The loss falls before any rare label is chosen, and F1 still climbs when the loss has turned.
        if f1 > self.best_f1 or (f1 == self.best_f1 and loss < self.best_loss):
            self.best = {name: tensor.clone() for name, tensor in self._changing().items()}
        if f1 > self.best_f1 or loss < self.best_loss:
            self.last_gain = epoch
        self.best_loss, self.best_f1 = min(loss, self.best_loss), max(f1, self.best_f1)

    def _changing(self) -> Tensors:
        frozen = {name for name, _ in self.module.named_parameters(remove_duplicate=False)} - set(self.learnt)
        return {name: tensor for name, tensor in self.module.state_dict().items() if name not in frozen}

    def _save(self, path: Path) -> None:
        groups = {"now": self._changing(), "best": self.best, **self.optimizer.state_dict()["state"]}
        tensors = {f"{group}/{name}": tensor for group in groups for name, tensor in groups[group].items()}
        tensors["run/place"] = torch.tensor(
            [self.step, self.last_gain, self.best_loss, self.best_f1], dtype=torch.float64
        )
        draft = path.with_suffix(".part")
        safetensors.torch.save_file(
            {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}, draft
        )
        draft.replace(path)

    def _restore(self, path: Path) -> None:
        groups: dict[str, Tensors] = {}
        for key, tensor in safetensors.torch.load(path.read_bytes()).items():
            group, name = key.split("/", 1)
            groups.setdefault(group, {})[name] = tensor
        step, last_gain, self.best_loss, self.best_f1 = groups.pop("run")["place"].tolist()
        self.step, self.last_gain, self.best = int(step), int(last_gain), groups.pop("best", {})
        self.module.load_state_dict(groups.pop("now"), strict=False)
        moments = {int(index): state for index, state in groups.items()}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})
