"""What every step of the set-up shares."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QDoubleSpinBox, QHBoxLayout, QListWidget, QVBoxLayout, QWidget

from chartfusion_gui.chart.chart import Chart
from chartfusion_gui.errors import UserError, explain
from chartfusion_gui.pipeline.live import LiveSession
from chartfusion_gui.settings.boat import Mount
from chartfusion_gui.ui import theme


class Step(QWidget):
    """Edits take effect in the session at once, so the user sees what each one does."""

    def __init__(self, session: LiveSession, title: str, advice: str) -> None:
        super().__init__()
        self.session, self.title = session, title
        self.message = theme.label(ink="caution", wrap=True)
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.addWidget(theme.label(advice, 13, "muted", wrap=True))
        self.column.addWidget(self.message)
        self.message.hide()

    def say(self, text: str) -> None:
        self.message.setText(text)
        self.message.setVisible(bool(text))

    def change(self, chart: Chart | None = None, **fields: object) -> bool:
        """Whether the session accepted the change. If not, the step says why."""
        try:
            self.session.configure(
                self.session.profile.model_copy(update=fields), chart or self.session.chart
            )
        except (UserError, OSError) as error:
            self.say(explain(error))
            return False
        self.say("")
        return True

    def change_boat(self, field: str, value: object) -> None:
        self.change(boat=self.session.profile.boat.model_copy(update={field: value}))

    def change_mount(self, mount: Mount) -> None:
        if self.session.profile.cameras:
            self.change(
                cameras=self.session.profile.with_mount(self.session.camera_index, mount).cameras
            )

    def add_row(self, *widgets: QWidget) -> None:
        """The first widget takes the spare width."""
        row = QHBoxLayout()
        for i, widget in enumerate(widgets):
            row.addWidget(widget, stretch=int(i == 0))
        self.column.addLayout(row)

    def enter(self) -> None:
        """Called when the step is shown, and when another camera is chosen."""

    def refresh(self) -> None:
        """Called a few times a second while the step is shown."""


def short_list() -> QListWidget:
    widget = QListWidget()
    widget.setWordWrap(True)
    widget.setMaximumHeight(100)
    return widget


def show_lines(widget: QListWidget, lines: Sequence[str]) -> None:
    """Without losing the selection."""
    while widget.count() > len(lines):
        widget.takeItem(widget.count() - 1)
    widget.addItems(lines[widget.count() :])
    for row, line in enumerate(lines):
        widget.item(row).setText(line)
    if lines and widget.currentRow() < 0:
        widget.setCurrentRow(len(lines) - 1)


def number_box(
    name: str, low: float, high: float, unit: str, changed: Callable[[float], None]
) -> QDoubleSpinBox:
    box = theme.named(
        name,
        QDoubleSpinBox(
            minimum=low, maximum=high, decimals=2 if unit == "s" else 1, suffix=f" {unit}"
        ),
    )
    box.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
    box.valueChanged.connect(changed)
    return box
