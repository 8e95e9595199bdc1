import shutil

import numpy as np
import pytest
from PySide6.QtCore import Qt

from chartfusion_gui import bundled
from chartfusion_gui.fusion import methods
from chartfusion_gui.geometry import boxes
from chartfusion_gui.ui.attention_view import AttentionView
from chartfusion_gui.ui.method_choice import MethodChoice
from chartfusion_gui.voyage.opening import open_voyage


def test_an_own_model_is_remembered_but_a_baseline_is_not(qtbot, tmp_path):
    own = str(shutil.copytree(bundled.MODELS, tmp_path / "my bay"))
    qtbot.addWidget(choice := MethodChoice())
    choice.choose(own)
    choice.choose("raycast")
    with qtbot.waitSignal(choice.said) as said:
        choice.choose("detr")
    assert "chartfusion train SET --method detr" in said.args[0]
    assert choice.method == choice.currentData() == "raycast"
    qtbot.addWidget(again := MethodChoice())
    assert (again.method, again.currentText()) == (own, "my bay")
    shutil.rmtree(own)
    qtbot.addWidget(without := MethodChoice())
    assert without.method == without.currentData() == methods.DEFAULT_METHOD


def test_the_selected_marks_query_is_shown_attending_to_it(window, harbour, model, qtbot):
    page = window.replay(open_voyage([harbour]), model)
    page.player.seek(page.player.span_s[0] + 3)
    qtbot.waitUntil(lambda: page.player.settled, timeout=30_000)
    page.refresh(everything=True)
    seen = next(mark for mark in page.picture.moment.scene.marks if mark.seen)
    page.select(seen.mark)
    qtbot.keyClick(page.picture, Qt.Key.Key_T)
    view = page.findChild(AttentionView)
    qtbot.waitUntil(lambda: seen.mark.name in view.caption, timeout=30_000)
    strongest = view.points[view.points[:, 2].argmax(), :2]
    assert strongest == pytest.approx(boxes.centres(np.array(seen.xyxy)), abs=6)
    assert not view.grab().isNull()
