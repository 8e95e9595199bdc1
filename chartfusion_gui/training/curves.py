"""A run's losses and scores, as a picture that is kept up to date."""

import json
from contextlib import suppress
from pathlib import Path

from matplotlib.figure import Figure


def read_entries(log: Path) -> list[dict[str, float]]:
    entries = []
    for line in log.read_text().splitlines():
        with suppress(json.JSONDecodeError):  # A run can be stopped in the middle of a line.
            entries.append(json.loads(line))
    return entries


def draw_curves(entries: list[dict[str, float]], picture: Path) -> None:
    figure = Figure(figsize=(10, 4))
    losses, scores = figure.subplots(
        1, 2, gridspec_kw={"left": 0.06, "right": 0.98, "bottom": 0.13}
    )
    for name in dict.fromkeys(key for entry in entries for key in entry):
        if name not in ("step", "time"):
            points = {entry["step"]: entry[name] for entry in entries if name in entry}
            axes = losses if name.endswith("_loss") else scores
            axes.plot(*zip(*sorted(points.items()), strict=True), ".-", label=name)
    for axes, title in (losses, "Training loss"), (scores, "On the held-out data"):
        axes.set(title=title, xlabel="Step")
        if axes.lines:
            axes.legend()
    figure.savefig(picture)
