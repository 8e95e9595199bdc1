"""Makes every kind of export in one pass over a voyage, for the window and `process` alike."""

import tempfile
from collections.abc import Callable, Generator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from chartfusion_gui.drawing.style import Style
from chartfusion_gui.export.account import Account
from chartfusion_gui.export.kinds import FILES, Kind
from chartfusion_gui.export.pictures import write_picture, writing_clip
from chartfusion_gui.export.provenance import Provenance
from chartfusion_gui.export.report import write_report
from chartfusion_gui.export.tables import Tables
from chartfusion_gui.fusion.model import FusionModel
from chartfusion_gui.pipeline.analysis import Findings
from chartfusion_gui.pipeline.composing import DRAWN_SIZE_PX
from chartfusion_gui.pipeline.feed import Moment
from chartfusion_gui.pipeline.stepping import LEAD_S, NEVER, Span, moments
from chartfusion_gui.sensors.series import LOST_AFTER_S
from chartfusion_gui.voyage.voyage import Voyage


@dataclass(frozen=True)
class Export:
    """The picture is of the start of `span_s`, unless `picture` writes another.

    `resume` may give whole findings from before a time, to save surveying from the start.
    """

    voyage: Voyage
    model: FusionModel
    camera: int
    kinds: frozenset[Kind]
    span_s: Span
    style: Style = field(default_factory=Style)
    picture: Callable[[Path], None] | None = None
    resume: Callable[[float], Findings | None] = lambda _: None

    @property
    def provenance(self) -> Provenance:
        return Provenance.of_voyage(self.voyage, self.model)

    def run(self, folder: Path) -> Generator[float, None, None]:
        """Yields the share that is done. If it is closed early, it leaves nothing behind."""
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".exporting-", dir=folder) as name:
            scratch, kinds, account = Path(name), self.kinds, Account()
            if self.picture and Kind.PNG in kinds:
                self.picture(scratch / FILES[Kind.PNG][0])
                kinds -= {Kind.PNG}
            if kinds:
                yield from self._pass(kinds, scratch, account)
            for write, file in self._writers(kinds, account):
                write(scratch / file)
                yield 1.0
            for made in scratch.iterdir():
                made.replace(folder / made.name)

    def _pass(
        self, kinds: frozenset[Kind], folder: Path, account: Account
    ) -> Generator[float, None, None]:
        voyage, (first_s, last_s) = self.voyage, self.span_s
        last_s = first_s if kinds == {Kind.PNG} else last_s
        # The picture at a moment is the last frame before it, which may be some seconds old.
        from_s = first_s - LOST_AFTER_S * (Kind.PNG in kinds and bool(voyage.cameras))
        smooth_s = (from_s, first_s + 1e-3) if Kind.PNG in kinds else NEVER
        smooth_s = (from_s, last_s) if Kind.MP4 in kinds else smooth_s
        resumed, began_s = self.resume(from_s - 2 * LEAD_S), None
        still: Moment | None = None
        with ExitStack() as stack:
            add = None
            if Kind.MP4 in kinds:
                cameras, path = voyage.cameras, folder / FILES[Kind.MP4][0]
                size_px = cameras[self.camera].footage.size_px if cameras else DRAWN_SIZE_PX
                add = stack.enter_context(writing_clip(path, size_px, self.style, self.provenance))
            span_s = first_s, last_s + 1e-3
            for moment in moments(voyage, self.model, self.camera, span_s, smooth_s, resumed):
                if voyage.shown:
                    moment = replace(moment, scene=replace(moment.scene, basis="recomputed"))
                time_s = moment.scene.time_s
                began_s = time_s if began_s is None else began_s
                if still is None or time_s <= first_s + 1e-3:
                    still = moment
                if time_s >= first_s - 1e-3:
                    account.note(moment.scene)
                    if add:
                        add(moment)
                yield min((time_s - began_s) / max(last_s - began_s, 1e-3), 1)
            if add and still and account.events.until_s < first_s - 1e-3:
                add(still)
        if Kind.PNG in kinds and still:
            write_picture(folder / FILES[Kind.PNG][0], still, self.style, self.provenance)

    def _writers(
        self, kinds: frozenset[Kind], account: Account
    ) -> list[tuple[Callable[[Path], None], str]]:
        voyage, span_s, provenance = self.voyage, self.span_s, self.provenance
        tracks = account.tracks(voyage.log.instruments, span_s)
        tables = Tables(tracks, account.sightings, provenance, voyage.span_s[0])

        def report(path: Path) -> None:
            write_report(path, voyage, span_s, account, tracks, self.style, provenance)

        writers: dict[Kind, list[Callable[[Path], None]]] = {
            Kind.CSV: [tables.write_tracks_csv, tables.write_sightings_csv],
            Kind.GEOJSON: [tables.write_geojson],
            Kind.GPX: [tables.write_gpx],
            Kind.HTML: [report],
        }
        return [
            pair
            for kind in writers.keys() & kinds
            for pair in zip(writers[kind], FILES[kind], strict=True)
        ]
