"""Commands that run, score, train and time the networks."""

import json
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from chartfusion_gui.cli.options import (
    METHODS,
    Classes,
    Json,
    Method,
    Overwrite,
    class_list,
    printable,
    report,
    warn,
)
from chartfusion_gui.cli.rig_options import Ranging
from chartfusion_gui.errors import FileError, UserError, missing_extra, require_content
from chartfusion_gui.outputs import new_file, new_folder

if TYPE_CHECKING:
    from chartfusion_gui.evaluation.detection import Finder

_COCO_METHOD = "coco-detr"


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
            help="An ATON-format set, a simulated voyage, a YOLO set, or a folder with index.jsonl."
        ),
    ],
    split: Annotated[str | None, typer.Option(help="train, val or test. By default, val.")] = None,
    method: Annotated[
        list[str] | None, typer.Option(help=f"{METHODS} May repeat. By default, fusion.")
    ] = None,
    predictions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write each image's answers here.")
    ] = None,
    report_to: Annotated[
        Path | None,
        typer.Option("--report", metavar="DIR", help="Write a table, plots and the worst frames."),
    ] = None,
    classes: Classes = None,
    ranging: Ranging = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Score methods by the ATON challenge's rule, or a detector by its boxes."""
    from chartfusion_gui.evaluation import reporting, scoring
    from chartfusion_gui.fusion.methods import DEFAULT_METHOD, load_method

    require_content(path)
    names = list(dict.fromkeys(method or [DEFAULT_METHOD]))
    if predictions and len(names) > 1:
        raise UserError("--predictions takes one --method.")
    if predictions:
        new_file(predictions, overwrite)
    if scoring.has_only_boxes(path):
        if report_to or predictions:
            raise FileError(path, "it has no chart queries, which --report and --predictions need.")
        finders = {name: _finder(name) for name in names}
        score_finder = scoring.detector_scorer(path, split, class_list(classes))
        _print_scores({name: score_finder(finder) for name, finder in finders.items()}, as_json)
        return
    models = {name: load_method(name) for name in names}
    score = scoring.scorer(path, split, ranging and ranging.value)
    if report_to and not (overwrite and report_to.is_dir()):
        new_folder(report_to)
    outcomes = {name: score(model) for name, model in models.items()}
    answers = outcomes[names[0]].predictions
    if predictions:
        predictions.write_text("".join(json.dumps(answer) + "\n" for answer in answers), "utf-8")
    scores = {name: outcome.scores for name, outcome in outcomes.items() if outcome.scores}
    if not scores:
        if report_to or not predictions:
            raise FileError(
                path, "it has no labels to score against. --predictions FILE keeps the answers."
            )
        report({"predictions": len(answers)}, as_json)
        return
    if report_to:
        reporting.write_report(outcomes, models, report_to)
    _print_scores(scores, as_json)


def _finder(method: str) -> "Finder":
    from chartfusion_gui.fusion.methods import load_method

    if method != _COCO_METHOD:
        return load_method(method).detector
    try:
        from chartfusion_gui.training.coco_boats import CocoBoats
    except ImportError as error:
        raise UserError(missing_extra(_COCO_METHOD)) from error
    return CocoBoats()


def _print_scores(by_method: dict[str, dict[str, float]], as_json: bool) -> None:
    rounded = {
        method: {key: round(value, 4) for key, value in scores.items()}
        for method, scores in by_method.items()
    }
    report(rounded if len(rounded) > 1 else next(iter(rounded.values())), as_json)


class BenchPart(StrEnum):
    FUSION = "fusion"
    STEREO = "stereo"
    WINDOW = "window"
    LIVE = "live"
    FILES = "files"
    SOAK = "soak"


def bench(
    only: Annotated[
        list[BenchPart] | None, typer.Option(help="May repeat. By default, all but the soak.")
    ] = None,
    soak_minutes: Annotated[
        float, typer.Option(min=0.1, help="How long the soak keeps the window open.")
    ] = 30.0,
    as_json: Json = False,
) -> None:
    """Time the product beside its baselines, on this machine."""
    from chartfusion_gui.bench.run import run_benchmarks

    figures = run_benchmarks(
        only or [p for p in BenchPart if p is not BenchPart.SOAK], soak_minutes
    )
    if figures.get("fusion_speedup_540p", 1) is None:
        warn([missing_extra("Timing the paper's DETR")])
    report(figures, as_json)
