"""The options of `process` that ask for exports."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from chartfusion_gui.errors import UserError
from chartfusion_gui.export.kinds import FILES, Kind
from chartfusion_gui.fusion.model import FusionModel
from chartfusion_gui.progress import with_shares
from chartfusion_gui.settings.preferences import load_preferences
from chartfusion_gui.voyage.voyage import Voyage


@dataclass(frozen=True)
class Exporting:
    kinds: frozenset[Kind]
    span_s: tuple[float, float]

    @classmethod
    def checked(
        cls, asked: Sequence[str], from_s: float, to_s: float | None, voyage: Voyage
    ) -> "Exporting":
        """Each of `asked` may list several kinds, with commas between."""
        names = {name.lstrip(".") for name in " ".join(asked).casefold().replace(",", " ").split()}
        if unknown := names - {"all", *Kind}:
            raise UserError(f"--export {min(unknown)}: use {', '.join(Kind)} or all.")
        start_s, end_s = voyage.span_s
        if (from_s or to_s is not None) and not names:
            raise UserError("--from and --to limit exports. Give --export too.")
        if from_s > end_s - start_s:
            raise UserError(
                f"--from {from_s:g}: {voyage.title} lasts only {end_s - start_s:.1f} s."
            )
        if to_s is not None and to_s <= from_s:
            raise UserError(f"--to {to_s:g} must be later than --from {from_s:g}.")
        span_s = start_s + from_s, end_s if to_s is None else min(start_s + to_s, end_s)
        return cls(frozenset(kind for kind in Kind if names & {kind, "all"}), span_s)

    @property
    def files(self) -> list[str]:
        return [file for kind in Kind if kind in self.kinds for file in FILES[kind]]

    def run(self, voyage: Voyage, model: FusionModel, camera: int, out: Path) -> None:
        if not self.kinds:
            return
        from chartfusion_gui.drawing.palette import DAY
        from chartfusion_gui.drawing.style import Style
        from chartfusion_gui.export.exporting import Export
        from chartfusion_gui.ui.application import application

        application(needs_screen=False)
        style = replace(Style.of(load_preferences()), palette=DAY)
        export = Export(voyage, model, camera, self.kinds, self.span_s, style)
        with_shares(export.run(out), "Exporting")
