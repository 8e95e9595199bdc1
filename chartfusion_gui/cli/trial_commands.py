"""The command that runs the sea trials."""

import json
from pathlib import Path
from typing import Annotated

import typer

from chartfusion_gui.cli.options import Json
from chartfusion_gui.errors import UserError

_COLUMNS = {
    "f1_loose": ("F1 at IoU 0.2", ".3f"),
    "worst_f1_loose": ("Worst voyage", ".2f"),
    "f1": ("F1 at IoU 0.5", ".2f"),
    "wrong_name_rate": ("Wrong names", ".2%"),
    "heading_error_deg": ("Heading error, °", ".2f"),
    "jitter_px": ("Jitter, px", ".2f"),
    "reported": ("Reported", "d"),
    "faults": ("Of", "d"),
    "misread": ("Misread", "d"),
    "false_alerts": ("False alerts", "d"),
}


def trials(
    folder: Annotated[Path, typer.Argument(help="Keeps the rendered passages for the next run.")],
    first_seed: Annotated[int, typer.Option(min=0)] = 201,
    voyages: Annotated[int, typer.Option(min=1, help="Each takes some minutes.")] = 6,
    only: Annotated[str, typer.Option(help="Only the trials with this in their titles.")] = "",
    model: Annotated[str, typer.Option(metavar="DIR", help="A trained model.")] = "fusion",
    as_json: Json = False,
) -> None:
    """Score the whole pipeline on simulated voyages, with one kind of error at a time."""
    from rich.console import Console
    from rich.table import Table

    from chartfusion_gui.evaluation.trials import TRIALS, run_trials
    from chartfusion_gui.fusion.methods import locate

    chosen = [trial for trial in TRIALS if only.casefold() in trial.title.casefold()]
    if not chosen:
        raise UserError(
            f"--only {only}: no such trial. They are: {'; '.join(t.title for t in TRIALS)}."
        )
    rows = run_trials(folder, range(first_seed, first_seed + voyages), locate(model)[1], chosen)
    if as_json:
        print(json.dumps(rows))
        return
    table = Table("Simulated trial", *(title for title, _ in _COLUMNS.values()))
    for row in rows:
        table.add_row(
            row["trial"],
            *(format(row[key], form) if key in row else "" for key, (_, form) in _COLUMNS.items()),
        )
    # Any narrower, and figures would be cut short.
    Console(width=160).print(table)
