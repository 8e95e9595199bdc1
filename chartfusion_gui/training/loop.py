"""The one training loop: AdamW, averaged weights, checkpoints, and the best export kept."""

import copy
import json
import math
import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from timm.utils.model_ema import ModelEmaV3
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from chartfusion_gui.errors import UserError
from chartfusion_gui.progress import tell, with_progress
from chartfusion_gui.training import processes
from chartfusion_gui.training.curves import draw_curves, read_entries

_WARM_UP_STEPS = 150
_DECAY_SHARE = 0.45
_CHECKPOINT_S = 120.0


def ramped_pace(step: int, steps: int) -> float:
    warm_up = min(_WARM_UP_STEPS, steps / 10)
    return min(1.0, step / warm_up, (steps + 1 - step) / (steps * _DECAY_SHARE))


def step_generator(seed: int, step: int, rank: int) -> np.random.Generator:
    """So that a run which is taken up again draws the batches that it would have drawn."""
    return np.random.default_rng([seed, step, 0, 0, rank])


@dataclass(frozen=True)
class Task:
    """One network to train.

    `batch_losses` is given a generator seeded by the step, and `validate` is given a folder
    that holds the export. It returns figures, of which `score` picks the best checkpoint.
    A network that `is_trained` already is replaced only by one that scores as well.
    """

    onnx_name: str
    network: nn.Module
    rates: list[tuple[list[nn.Parameter], float]]
    batch_losses: Callable[[np.random.Generator], dict[str, Tensor]]
    export: Callable[[nn.Module, Path], None]
    validate: Callable[[Path], dict[str, float]]
    pace: Callable[[int, int], float] = ramped_pace
    weight_decay: float = 0.03
    is_trained: bool = False


class _Losses(nn.Module):
    """A task in the form that DistributedDataParallel wraps."""

    def __init__(self, task: Task) -> None:
        super().__init__()
        self.network, self._task = task.network, task

    def forward(self, rng: np.random.Generator) -> dict[str, Tensor]:
        return self._task.batch_losses(rng)


class _Run:
    """What a checkpoint holds, and the files that are kept beside it."""

    def __init__(self, task: Task, out: Path) -> None:
        self.task, self.out, self.stem = task, out, Path(task.onnx_name).stem
        groups = [{"params": parameters, "lr": rate} for parameters, rate in task.rates]
        self.optimiser = torch.optim.AdamW(groups, weight_decay=task.weight_decay, fused=True)
        self.averaged = ModelEmaV3(task.network, decay=0.998, use_warmup=True, warmup_power=0.75)
        self.step, self.best_score = 0, -math.inf
        self._parts: dict[str, Any] = {
            "network": task.network,
            "averaged": self.averaged,
            "optimiser": self.optimiser,
        }
        self._log = out / f"{self.stem}.log.jsonl"
        self._checkpoint = path = out / f"{self.stem}.checkpoint.pt"
        if saved := processes.from_first(lambda: path.exists() and torch.load(path, "cpu")):
            for name, part in self._parts.items():
                part.load_state_dict(saved[name])
            self.step, self.best_score = saved["step"], saved["best_score"]

    def validate(self) -> dict[str, float]:
        """In a folder with the model's other networks, as they are now."""
        with tempfile.TemporaryDirectory(prefix="latest-", dir=self.out) as latest:
            for path in self.out.glob("*.onnx"):
                shutil.copy(path, latest)
            export = Path(latest, self.task.onnx_name)
            self.task.export(copy.deepcopy(self.averaged.module).cpu(), export)
            figures = self.task.validate(Path(latest))
            if figures["score"] >= self.best_score:
                self.best_score = figures["score"]
                export.replace(self.out / export.name)
        tell(f"step {self.step}: " + ", ".join(f"{k} {v:.3f}" for k, v in figures.items()))
        return figures

    def save(self, figures: dict[str, float]) -> None:
        with self._log.open("a") as lines:
            print(json.dumps({"step": self.step, "time": round(time.time())} | figures), file=lines)
        saved = {name: part.state_dict() for name, part in self._parts.items()}
        partial = self._checkpoint.with_suffix(".partial")
        torch.save(saved | {"step": self.step, "best_score": self.best_score}, partial)
        partial.replace(self._checkpoint)
        draw_curves(read_entries(self._log), self.out / f"{self.stem}.curves.png")

    def conclusion(self) -> str:
        best = max(reversed(read_entries(self._log)), key=lambda e: e.get("score", -math.inf))
        if not best["step"]:
            return f"{self.stem}: no step did better on the held-out data, so it is unchanged."
        return f"{self.stem}: kept step {best['step']} of {self.step}, the best on held-out data."


def fit(task: Task, steps: int, validations: int, out: Path, seed: int) -> None:
    """Train into `out`, going on from the checkpoint there if there is one.

    Under `torchrun`, each process draws a batch of its own and only the first writes.
    """
    network, rank = task.network.to(processes.device()), processes.rank()
    losses: nn.Module = _Losses(task)
    if processes.count() > 1:
        losses = DistributedDataParallel(losses, find_unused_parameters=True)
    run = _Run(task, out)
    remaining: Iterable[int] = range(run.step + 1, steps + 1)
    if rank == 0:
        out.mkdir(parents=True, exist_ok=True)
        if task.is_trained and not run.step:
            run.save(run.validate())
        doing = f"Training {run.stem} on {processes.count()} × {processes.device().type}"
        remaining = with_progress(remaining, doing + f" from step {run.step}" * bool(run.step))

    recent: defaultdict[str, list[float]] = defaultdict(list)
    saved_s = time.monotonic()
    network.train()
    with processes.fed_from_the_processor(network):
        for step in remaining:
            for group, (_, rate) in zip(run.optimiser.param_groups, task.rates, strict=True):
                group["lr"] = rate * task.pace(step, steps)
            parts = losses(step_generator(seed, step, rank))
            run.optimiser.zero_grad()
            torch.stack(list(parts.values())).sum().backward()
            if not nn.utils.clip_grad_norm_(network.parameters(), 5.0).isfinite():
                raise UserError(
                    f"Training diverged at step {step}. The best model so far is in {out}."
                )
            run.optimiser.step()
            run.averaged.update(network, step)
            run.step = step
            for name, loss in parts.items():
                recent[f"{name}_loss"].append(loss.item())

            validating = step * validations // steps > (step - 1) * validations // steps
            if rank == 0 and (validating or time.monotonic() - saved_s > _CHECKPOINT_S):
                figures = run.validate() if validating else {}
                run.save(figures | {name: float(np.mean(v)) for name, v in recent.items()})
                recent.clear()
                saved_s = time.monotonic()
    if rank == 0:
        tell(run.conclusion())
