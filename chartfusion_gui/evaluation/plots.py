"""Figures of where a method goes wrong. Names in them stay text, dollar signs included."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from chartfusion_gui.evaluation.verdicts import Outcome, ScoredFrame, Verdict, tally_of
from chartfusion_gui.fusion.distance_baseline import DistanceMatcher
from chartfusion_gui.fusion.queries import angles_of
from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.geometry.geodesy import east_north_m

_BAND_M = 50
_WORST_FRAMES, _ASSOCIATED_FRAMES = 8, 3
_PAIR_COLOURS = ("tab:blue", "tab:orange", "tab:purple", "tab:cyan", "tab:pink", "tab:brown")
_TRUE, _RIGHT, _WRONG = "white", "tab:cyan", "tab:orange"


@mpl.rc_context({"text.parse_math": False})
def f1_by_distance(outcomes: Mapping[str, Outcome]) -> Figure:
    figure = Figure(figsize=(9, 5.5), layout="constrained")
    labels, scores = figure.subplots(2, 1, sharex=True, height_ratios=[1, 3])
    lines = []
    for outcome, marker in zip(outcomes.values(), cycle("osv^DPX"), strict=False):
        bands: dict[float, list[Verdict]] = {}
        for verdict in (verdict for frame in outcome.frames for verdict in frame.verdicts):
            bands.setdefault((verdict.range_m // _BAND_M + 0.5) * _BAND_M, []).append(verdict)
        tallies = {m: tally for m in sorted(bands) if (tally := tally_of(bands[m])).labels}
        f1s = [tally.scores()["f1"] for tally in tallies.values()]
        lines += scores.plot(list(tallies), f1s, marker=marker)
    labels.bar(list(tallies), [t.labels for t in tallies.values()], _BAND_M * 0.9, color="grey")
    labels.set(ylabel="Labels")
    scores.set(xlabel="Distance to the mark, m", ylabel="F1", ylim=(-0.03, 1.03))
    scores.set_xlim(left=0)
    scores.grid(alpha=0.3)
    figure.legend(lines, list(outcomes), loc="outside right upper")
    return figure


def _spread(frames: Sequence[ScoredFrame], merits: Sequence[int], count: int) -> list[ScoredFrame]:
    """Those of most merit, but not neighbours, which would show one thing many times."""
    chosen: list[int] = []
    for row in np.argsort(merits, kind="stable")[::-1].tolist():
        if merits[row] and all(abs(row - other) > len(frames) // 40 for other in chosen):
            chosen.append(row)
            if len(chosen) == count:
                break
    return [frames[row] for row in chosen]


def _show_picture(axes: Axes, frame: ScoredFrame, title: str) -> None:
    """The strip of the picture that holds the boxes."""
    rgb = frame.picture()[..., 2::-1]
    rows, columns = rgb.shape[:2]
    axes.imshow(rgb, extent=(0, columns, rows, 0))
    shown = [box for v in frame.verdicts for box in (v.claimed, v.labelled) if box is not None]
    if shown:
        top, bottom = np.array(shown)[:, 1].min(), np.array(shown)[:, 3].max()
        margin = max(columns / 4 - (bottom - top), 40) / 2
        axes.set_ylim(min(bottom + margin, rows), max(top - margin, 0))
    axes.set_xlim(0, columns)
    axes.set_title(title, fontsize=10, loc="left")
    axes.set_axis_off()


def _show_box(axes: Axes, xyxy: Array, colour: str, style: str = "-", name: str = "") -> None:
    width, height = boxes.sizes(xyxy)
    axes.add_patch(Rectangle(tuple(xyxy[:2]), width, height, fill=False, ec=colour, ls=style))
    if name:
        backing = {"facecolor": "black", "alpha": 0.6, "pad": 1, "linewidth": 0}
        leader = {"arrowstyle": "-", "color": colour, "linewidth": 0.5, "relpos": (0, 0)}
        # Marks crowd along the horizon, so their names take turns above and below it.
        turn = len(axes.texts)
        lift = 8 + 12 * (turn // 2 % 3)
        axes.annotate(
            name,
            (xyxy[0], xyxy[3] if turn % 2 else xyxy[1]),
            (0, -lift - 8 if turn % 2 else lift),
            textcoords="offset points",
            color="white",
            size=8,
            bbox=backing,
            arrowprops=leader,
        ).set_in_layout(False)


@mpl.rc_context({"text.parse_math": False})
def worst_frames(method: str, frames: Sequence[ScoredFrame]) -> Figure:
    worst = _spread(frames, [frame.mistakes for frame in frames], _WORST_FRAMES)
    rows = (len(worst) + 1) // 2
    figure = Figure(figsize=(18, 0.6 + 2.6 * rows), layout="constrained")
    key = "Dashed white: label. Blue: right claim. Orange: wrong claim."
    figure.suptitle(f"{method}: " + (f"the worst frames. {key}" if worst else "no mistakes"))
    for number, frame in enumerate(worst, start=1):
        axes = figure.add_subplot(rows, 2, number)
        _show_picture(axes, frame, f"{frame.name}: {frame.mistakes} false claims and misses")
        for verdict in frame.verdicts:
            name = f"{verdict.name}, {verdict.range_m:.0f} m"
            if verdict.labelled is not None:
                missed = f"missed {name}" if verdict.claimed is None else ""
                _show_box(axes, verdict.labelled, _TRUE, "--", missed)
            if verdict.claimed is not None and tally_of([verdict]).right():
                _show_box(axes, verdict.claimed, _RIGHT)
            elif verdict.claimed is not None:
                _show_box(axes, verdict.claimed, _WRONG, name=f"wrong {name}")
    return figure


@mpl.rc_context({"text.parse_math": False})
def associations(method: str, frames: Sequence[ScoredFrame], ranger: DistanceMatcher) -> Figure:
    """The busiest frames from above. Boxes are placed by the distance baseline's estimate."""
    crowds = [len(frame.true_xyxy) * (frame.view is not None) for frame in frames]
    busiest = _spread(frames, crowds, _ASSOCIATED_FRAMES)
    figure = Figure(figsize=(15, 0.8 + 4 * len(busiest)), layout="constrained")
    figure.suptitle(
        f"{method}: chart marks (filled) and boxes (hollow, ranged by their look). A pair shares "
        "a colour and a line.\nGreen squares: marks with no box. Red crosses: boxes with no mark."
    )
    grid = figure.add_gridspec(max(len(busiest), 1), 2, width_ratios=[1, 2])
    for row, frame in enumerate(busiest):
        _associate(
            figure.add_subplot(grid[row, 0]), figure.add_subplot(grid[row, 1]), frame, ranger
        )
    return figure


def _associate(above: Axes, picture: Axes, frame: ScoredFrame, ranger: DistanceMatcher) -> None:
    view, colours = frame.view, cycle(_PAIR_COLOURS)
    assert view

    def placed_m(xyxy: Array) -> Array:
        off_axis_deg = angles_of(view, xyxy[None])[0] - view.attitude.yaw_deg
        return np.asarray(east_north_m(ranger.ranges_m(view, xyxy[None]), off_axis_deg)[0])

    _show_picture(picture, frame, frame.name)
    for verdict in frame.verdicts:
        charted_m = east_north_m(verdict.range_m, verdict.bearing_deg - view.attitude.yaw_deg)
        above.annotate(verdict.name, tuple(charted_m), (5, 3), textcoords="offset points", size=7)
        if verdict.claimed is None:
            above.plot(*charted_m, "s", color="tab:green", markersize=5)
            continue
        colour, seen_m = next(colours), placed_m(verdict.claimed)
        above.plot(*np.array([charted_m, seen_m]).T, "o-", color=colour, markerfacecolor="none")
        above.plot(*charted_m, "o", color=colour)
        _show_box(picture, verdict.claimed, colour, name=verdict.name)
    claimed = np.array([v.claimed for v in frame.verdicts if v.claimed is not None]).reshape(-1, 4)
    for xyxy in frame.aids.confident().xyxy if frame.aids else []:
        if not boxes.iou(xyxy[None], claimed).any():
            above.plot(*placed_m(xyxy), "x", color="tab:red")
            _show_box(picture, xyxy, "tab:red")
    reach_m = max(verdict.range_m for verdict in frame.verdicts)
    edges_m = east_north_m(
        reach_m * np.array([1, 0, 1]), np.array([-0.5, 0, 0.5]) * view.lens.field_of_view_deg
    )
    above.plot(*edges_m.T, color="grey", linewidth=0.7)
    above.plot(0, 0, "k^")
    above.set(xlabel="To the right, m", ylabel="Ahead, m", aspect="equal", adjustable="datalim")
