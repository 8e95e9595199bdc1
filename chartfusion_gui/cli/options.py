"""Options that several commands share, and printing results."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from chartfusion_gui.errors import UserError

Json = Annotated[bool, typer.Option("--json", help="Print only JSON.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the output if it exists.")]
Inputs = Annotated[
    list[Path],
    typer.Argument(metavar="PATH...", help="A voyage folder, or videos, logs, tracks and charts."),
]
METHODS = "fusion, detr, rt-detr, distance, hungarian, raycast, projection, or a trained folder."
Method = Annotated[str, typer.Option(help=METHODS)]
Classes = Annotated[
    str | None,
    typer.Option(metavar="KINDS", help="What each YOLO class is, in order: aid,vessel,other."),
]
ProfileName = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="A saved boat, for its camera's mounting and lens."),
]
Offset = Annotated[
    float,
    typer.Option(
        metavar="SECONDS", min=-1e6, max=1e6, help="Move the video this much later on the log."
    ),
]


def class_list(classes: str | None) -> list[str]:
    kinds = [kind.strip().casefold() for kind in classes.split(",")] if classes else []
    if not set(kinds) <= {"aid", "vessel", "other"}:
        raise UserError(f"--classes {classes}: each must be aid, vessel or other.")
    return kinds


def printable(text: str) -> str:
    """A name from a chart or from AIS must not steer the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)


def report(result: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        print(json.dumps(result))
        return
    width = max(map(len, result)) + 2
    for key, value in result.items():
        label = key.replace("_", " ")
        for line in (
            [_phrase(item) for item in value] if isinstance(value, list) else [_phrase(value)]
        ):
            print(printable(f"{label:{width}}{line}"))
            label = ""


def _phrase(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(
            f"{key} {_phrase(part)}" for key, part in value.items() if part not in (None, [], ())
        )
    if isinstance(value, float):
        return str(round(value, 7)).removesuffix(".0")
    return (
        "unknown"
        if value is None
        else "/".join(map(str, value))
        if isinstance(value, list | tuple)
        else str(value)
    )


def warn(problems: list[str]) -> None:
    for problem in problems:
        typer.echo(printable(problem), err=True)
