"""Where an export came from. Every file says so."""

from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from chartfusion_gui.chart.chart import Chart
from chartfusion_gui.fusion.model import FusionModel
from chartfusion_gui.scene.scene import Mode
from chartfusion_gui.voyage.voyage import Voyage


@dataclass(frozen=True)
class Provenance:
    """Files are named without their folders, which are nobody else's business."""

    mode: Mode
    inputs: str
    model: str
    chart_date: str
    manual_offset_s: float
    dated: bool

    @classmethod
    def of(
        cls,
        mode: Mode,
        inputs: tuple[Path, ...],
        model: FusionModel,
        chart: Chart,
        offset_s: float = 0.0,
        dated: bool = True,
    ) -> "Provenance":
        return cls(
            mode,
            ", ".join(path.resolve().name for path in inputs) or "live sensors",
            f"{Path(model.name).name} (ChartFusion {version('chartfusion-gui')})",
            chart.date or ("undated" if chart.sources else "no chart"),
            offset_s,
            dated,
        )

    @classmethod
    def of_voyage(cls, voyage: Voyage, model: FusionModel) -> "Provenance":
        return cls.of(
            voyage.mode, voyage.inputs, model, voyage.chart, voyage.offset_s, voyage.dated
        )

    @property
    def fields(self) -> dict[str, str | float]:
        return {
            "mode": str(self.mode),
            "inputs": self.inputs,
            "model": self.model,
            "chart_date": self.chart_date,
            "manual_offset_s": self.manual_offset_s,
        }

    @property
    def sentence(self) -> str:
        times = "Times are UTC" if self.dated else "The log has no date, so times are not UTC"
        return (
            f"{self.mode.capitalize()}. {times}. Model: {self.model}. Chart: {self.chart_date}. "
            f"Manual offset: {self.manual_offset_s:+g} s. Inputs: {self.inputs}."
        )

    def utc(self, time_s: float) -> str | None:
        if not self.dated:
            return None
        moment = datetime.fromtimestamp(round(time_s, 3), UTC)
        return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
