"""Commands that label voyages, train on the labels, and export the result."""

import shlex
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from chartfusion_gui.cli.options import (
    Classes,
    Json,
    Method,
    Offset,
    ProfileName,
    class_list,
    report,
    warn,
)
from chartfusion_gui.cli.rig_options import NO_RIG, RigOptions
from chartfusion_gui.errors import FileError, UserError, missing_extra


class Part(StrEnum):
    BOTH = "both"
    VISION = "vision"
    FUSION = "fusion"


class Embedding(StrEnum):
    MLP = "mlp"
    BINNED = "binned"


def label(
    out: Annotated[Path, typer.Option(metavar="SET", help="A new set, or one to go on with.")],
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PATH...]", help="A voyage to add, or its videos, logs and charts."
        ),
    ] = None,
    every: Annotated[
        float, typer.Option(metavar="SECONDS", min=0, help="Between the frames that are taken.")
    ] = 1.0,
    yolo: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Import boxes from the YOLO files here.")
    ] = None,
    classes: Classes = None,
    accept: Annotated[
        bool, typer.Option("--accept", help="Accept every suggestion, with no window.")
    ] = False,
    truth: Annotated[
        bool, typer.Option("--truth", help="Take a simulated voyage's true boxes, with no window.")
    ] = False,
    method: Method = "fusion",
    offset: Offset = 0.0,
    profile: ProfileName = None,
    rig: RigOptions = NO_RIG,
    as_json: Json = False,
) -> None:
    """Pair boxes in a voyage's frames with chart marks, and write an ATON-format set."""
    from chartfusion_gui.evaluation.true_boxes import true_boxes
    from chartfusion_gui.fusion.methods import load_method
    from chartfusion_gui.labelling import extracting
    from chartfusion_gui.labelling.session import Session
    from chartfusion_gui.labelling.store import Store
    from chartfusion_gui.ui import launch
    from chartfusion_gui.ui.application import application

    if not paths and not Store.exists(out):
        raise FileError(out, "not a set that `label` made. Give a voyage to start one from.")
    app = None if accept or truth else application()
    if paths:
        voyage = rig.open(paths, profile).with_offset(offset)
        warn(voyage.problems)
        labeller = (
            extracting.known_from(true_boxes(paths[0]))
            if truth
            else extracting.suggested_by(load_method(method), voyage)
        )
    with Store(out) as store:
        if paths:
            extracting.add_voyage(store, voyage, every, labeller)
        session = Session(store)
        if yolo:
            warn([f"Imported {session.import_boxes(yolo, class_list(classes))} boxes."])
        if accept:
            session.accept_everywhere()
        if app:
            launch.show_labelling(session)
        report(session.counts(), as_json)


def train(
    data: Annotated[
        Path | None,
        typer.Argument(help="An ATON-format set, a YOLO set, or a folder of indexed folders."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="For the model and its checkpoints. Training goes on from those. By default, "
            "your own folder for the method.",
        ),
    ] = None,
    method: Annotated[str, typer.Option(help="fusion, detr, rt-detr or distance.")] = "fusion",
    part: Annotated[Part, typer.Option(help="Of our model: detector, transformer.")] = Part.BOTH,
    steps: Annotated[int | None, typer.Option(min=1, help="For each network.")] = None,
    vision_steps: Annotated[int | None, typer.Option(min=1)] = None,
    fusion_steps: Annotated[int | None, typer.Option(min=1)] = None,
    start: Annotated[
        str, typer.Option(metavar="MODEL", help="A trained folder to build on.")
    ] = "fusion",
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Train our model from ImageNet, not from --start.")
    ] = False,
    small: Annotated[
        bool, typer.Option("--small", help="A detr or rt-detr that a processor can train.")
    ] = False,
    embedding: Annotated[
        Embedding, typer.Option(help="Of the queries of detr and rt-detr.")
    ] = Embedding.MLP,
    points: Annotated[int, typer.Option(min=4, max=64, help="Sampling points of rt-detr.")] = 64,
    classes: Classes = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Fine-tune our model on your labels, or train one of the paper's, and export it to ONNX."""
    from chartfusion_gui.fusion import methods

    if method not in methods.LEARNED_METHODS:
        raise UserError(f"--method {method}: train one of {', '.join(methods.LEARNED_METHODS)}.")
    ours, paper = method == methods.DEFAULT_METHOD, method in methods.PAPER_METHODS
    for option, given, applies in [
        ("--small or --embedding", small or embedding is Embedding.BINNED, paper),
        ("--points", points != 64, method == "rt-detr"),
        ("--part or --fresh", part is not Part.BOTH or fresh, ours),
        ("--vision-steps or --fusion-steps", vision_steps or fusion_steps, ours),
    ]:
        if given and not applies:
            raise UserError(f"--method {method} takes no {option}.")
    try:
        from chartfusion_gui.training.recipe import Order, train_model
    except ImportError as error:
        raise UserError(missing_extra("Training")) from error
    parts = {"vision": vision_steps, "fusion": fusion_steps}
    order = Order(
        data,
        out or methods.own_folder(method),
        method,
        {name: count for name, count in parts.items() if part in (Part.BOTH, name)},
        steps,
        methods.locate(start)[1],
        fresh,
        small,
        embedding is Embedding.BINNED,
        points,
        class_list(classes),
        seed,
    )
    if train_model(order):
        chosen = method if paper and not out else shlex.quote(str(order.out))
        print(f"The model and its curves are in {order.out}. Use it with --method {chosen}")


def submit(
    data: Annotated[Path, typer.Argument(help="The ATON-format set, for its camera.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder.")],
    method: Method = "fusion",
) -> None:
    """Export a method in the form that the ATON challenge's script takes."""
    from chartfusion_gui.evaluation.submission import write_submission

    script = write_submission(method, data, out)
    print(f"Copy the two functions in {script} into the challenge's evaluate.py.")
