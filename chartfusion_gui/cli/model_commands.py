"""Commands that run, score, train and time the networks."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from chartfusion_gui.cli.options import Json, Method, Overwrite, printable, report, warn
from chartfusion_gui.errors import FileError, UserError, missing_extra, require_content
from chartfusion_gui.outputs import new_file


class Part(StrEnum):
    BOTH = "both"
    VISION = "vision"
    FUSION = "fusion"


def detect(
    images: Annotated[list[Path], typer.Argument(metavar="IMAGE...")],
    method: Method = "fusion",
    as_json: Json = False,
) -> None:
    """Find aids and vessels in pictures, with no chart or pose."""
    from chartfusion_gui.fusion.methods import load_method
    from chartfusion_gui.progress import with_progress
    from chartfusion_gui.vision.detections import KINDS
    from chartfusion_gui.vision.images import read_image

    detector, results = load_method(method).detector, []
    for image in with_progress(images, "Detecting") if len(images) > 10 else images:
        found = detector.everywhere(read_image(image)).confident()
        rows = zip(
            found.kinds.tolist(), found.xyxy.round(1).tolist(), found.scores.tolist(), strict=True
        )
        results.append(
            (
                image,
                [
                    {"kind": KINDS[kind], "xyxy": xyxy, "score": round(score, 3)}
                    for kind, xyxy, score in rows
                ],
            )
        )
    if as_json:
        print(
            json.dumps(
                [{"file": str(image), "detections": detections} for image, detections in results]
            )
        )
        return
    for image, detections in results:
        print(printable(f"{image}: {len(detections)} found"))
        for detection in detections:
            print("  {kind:7} {score:.2f}  {xyxy}".format(**detection))


def evaluate(
    path: Annotated[
        Path,
        typer.Argument(
            help="An ATON-format set, a simulated voyage, or a folder with index.jsonl."
        ),
    ],
    split: Annotated[str | None, typer.Option(help="train, val or test. By default, val.")] = None,
    method: Method = "fusion",
    predictions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write each image's answers here.")
    ] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Score a method by the ATON challenge's rule."""
    from chartfusion_gui.evaluation.scoring import score
    from chartfusion_gui.fusion.methods import load_method

    require_content(path)
    if predictions:
        new_file(predictions, overwrite)
    scores, answers = score(path, split, load_method(method))
    if predictions:
        predictions.write_text("".join(json.dumps(answer) + "\n" for answer in answers), "utf-8")
    elif scores is None:
        raise FileError(
            path, "it has no labels to score against. Give --predictions FILE to keep the answers."
        )
    report(
        {key: round(value, 4) for key, value in scores.items()}
        if scores
        else {"predictions": len(answers)},
        as_json,
    )


def train(
    out: Annotated[
        Path,
        typer.Option(
            metavar="DIR", help="For the model and its checkpoints. Training goes on from those."
        ),
    ],
    data: Annotated[
        Path | None, typer.Argument(help="A folder of image folders, each with an index.jsonl.")
    ] = None,
    part: Part = Part.BOTH,
    vision_steps: Annotated[int, typer.Option(min=1)] = 13_000,
    fusion_steps: Annotated[int, typer.Option(min=1)] = 6_000,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Train the vision network and the fusion transformer, and export them to ONNX."""
    try:
        from chartfusion_gui.training.recipe import train_model
    except ImportError as error:
        raise UserError(missing_extra("Training")) from error
    train_model(
        data,
        out,
        vision_steps * (part is not Part.FUSION),
        fusion_steps * (part is not Part.VISION),
        seed,
    )
    print(f"Wrote the model to {out}. Use it with --method {out}")


def bench(as_json: Json = False) -> None:
    """Time the product beside the paper's DETR, on this machine."""
    from chartfusion_gui.bench.run import run_benchmarks

    figures = run_benchmarks()
    if figures["fusion_speedup_540p"] is None:
        warn([missing_extra("Timing the paper's DETR")])
    report(figures, as_json)
