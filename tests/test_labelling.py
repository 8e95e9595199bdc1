import json
import shutil

import numpy as np
import pytest
from PySide6.QtCore import Qt

from chartfusion_gui.datasets.aton import read_aton, to_fractions
from chartfusion_gui.errors import UserError
from chartfusion_gui.evaluation.true_boxes import true_boxes
from chartfusion_gui.fusion.methods import load_method
from chartfusion_gui.geometry import boxes
from chartfusion_gui.labelling import extracting
from chartfusion_gui.labelling.session import Session
from chartfusion_gui.labelling.store import Store
from chartfusion_gui.ui.labelling.window import LabelWindow
from chartfusion_gui.voyage.opening import open_voyage


@pytest.fixture(scope="module")
def suggested(harbour, tmp_path_factory):
    folder, voyage = tmp_path_factory.mktemp("sets") / "set", open_voyage([harbour])
    extracting.add_voyage(Store(folder), voyage, 1, extracting.suggested_by(load_method(), voyage))
    return folder


@pytest.fixture
def session(suggested, tmp_path):
    return Session(Store(shutil.copytree(suggested, tmp_path / "set")))


def true_box(harbour, sheet, row):
    return true_boxes(harbour)(sheet.time_s).get(
        (sheet.marks[row].lat_deg, sheet.marks[row].lon_deg)
    )


def nearest_visible(harbour, sheet):
    return next(row for row in range(len(sheet.marks)) if true_box(harbour, sheet, row))


def overlap(first, second):
    return boxes.iou(np.array([first]), np.array([second]))[0, 0]


def clear(session):
    for at in reversed(range(len(session.sheets))):
        session.go_to(at)
        while session.sheet.boxes:
            session.delete(0)


def test_confident_tracks_become_model_labelled_labels_and_nothing_else_is_taught(
    session, harbour, cli
):
    folder = session.store.folder
    assert not (folder / "train").exists()
    counts = json.loads(cli("label", harbour, "--out", folder, "--accept", "--json"))
    assert counts["frames"] == 6
    assert counts["labels"] == counts["model_labelled"] >= 6
    overlaps = []
    for sample in read_aton(folder):
        assert set(sample.notes.origins.values()) == {"model-labelled"}
        assert not sample.notes.checked
        queries, truth = sample.queries((1280, 720)), true_boxes(harbour)(sample.notes.time_s)
        for mark, xyxy in zip(queries.marks, sample.true_xyxy((1280, 720)), strict=True):
            if np.isnan(xyxy[0]):
                assert (mark.lat_deg, mark.lon_deg) not in truth
            elif true := truth[mark.lat_deg, mark.lon_deg]:
                overlaps.append(overlap(xyxy, true))
    assert np.mean(np.array(overlaps) > 0.2) > 0.75


def test_a_checked_frame_is_written_in_the_challenges_own_signs(session):
    clear(session)
    session.accept()
    sheet, split = session.sheets[0], session.store.folder / "train"
    queries, imu = (
        np.loadtxt(split / part / f"{session.stems[0]}.txt") for part in ("queries", "imu")
    )
    assert queries[:, 0].tolist() == list(range(len(sheet.marks)))
    ahead = sheet.queries().in_picture
    on_the_left = boxes.centres(sheet.queries().xyxy)[:, 0] < 640
    assert ((queries[:, 2] > 0) == on_the_left)[ahead].all()
    assert imu[:2] == pytest.approx([-sheet.attitude.roll_deg, -sheet.attitude.pitch_deg], abs=1e-3)
    read_back = read_aton(session.store.folder)[0].queries(sheet.size_px)
    assert read_back.xyxy[ahead] == pytest.approx(sheet.queries().xyxy[ahead], abs=0.1)


def test_a_mark_is_not_taught_as_invisible_while_a_box_near_it_is_unsettled(session):
    def taught():
        return read_aton(session.store.folder)[0].notes.marks

    box = next(row for row, box in enumerate(session.sheet.boxes) if box.mark is not None)
    mark = session.sheet.marks[session.sheet.boxes[box].mark]
    unsettled = session.sheet.boxes[box].model_copy(update={"mark": None})
    session.sheets[0] = session.sheet.model_copy(update={"boxes": (unsettled,)})
    session.accept()
    assert mark not in taught()
    session.go_to(0)
    session.delete(0)
    assert mark in taught()


def test_a_drawn_pairing_is_carried_along_its_track_and_undone_in_one_step(session, harbour):
    clear(session)
    session.go_to(2)
    row = nearest_visible(harbour, session.sheet)
    mark = session.sheet.marks[row]
    session.draw(true_box(harbour, session.sheet, row))
    session.pair(0, row)
    assert session.carry(0) >= 4
    for sheet in session.sheets:
        for carried, box in sheet.labels.items():
            assert sheet.marks[carried] == mark
            assert overlap(box.xyxy, true_box(harbour, sheet, carried)) > 0.7
    carried = list(session.sheets)
    assert session.undo()
    assert len(read_aton(session.store.folder)) == 1
    assert session.redo()
    assert Session(Store(session.store.folder)).sheets == carried


def test_a_box_on_open_water_is_not_carried(session, harbour):
    clear(session)
    session.draw((600, 600, 615, 630))
    session.pair(0, nearest_visible(harbour, session.sheet))
    assert session.carry(0) == 0


def test_yolo_boxes_replace_the_models_but_not_a_persons(session, tmp_path):
    models = next(box for box in session.sheet.boxes if box.mark is not None)
    mine, new = (100, 500, 120, 540), (300, 500, 320, 540)
    session.draw(mine)
    rows = [(0, np.add(models.xyxy, 1)), (0, np.add(mine, 1)), (0, new), (1, (500, 500, 600, 540))]
    (yolo := tmp_path / "yolo").mkdir()
    (yolo / "classes.txt").write_text("Green_Buoy\r\nboat\r\n")
    with pytest.raises(UserError, match="no file in it is named after a picture"):
        session.import_boxes(yolo)
    (yolo / f"{session.stems[0]}.txt").write_text(
        "".join(
            f"{kind} {' '.join(map(str, to_fractions(np.array(xyxy), 1280, 720)))}\n"
            for kind, xyxy in rows
        )
    )
    assert session.import_boxes(yolo) == 2
    assert [(box.origin, box.mark) for box in session.sheet.boxes[-3:]] == [
        ("drawn", None),
        ("imported", models.mark),
        ("imported", None),
    ]
    assert session.sheet.boxes[-1].xyxy == pytest.approx(new)


def test_work_survives_a_crash_a_second_tool_and_adding_the_voyage_again(session, harbour, cli):
    session.accept()
    folder, stem = session.store.folder, session.stems[0]
    (folder / "train/images" / f"{stem}.jpg").unlink()
    with session.store, pytest.raises(SystemExit, match="another window"):
        cli("label", "--out", folder, "--accept")
    reopened = Session(Store(folder))
    assert (reopened.at, len(read_aton(folder))) == (1, 1)
    reopened.store.chart(reopened.sheet.voyage).unlink()
    cli("label", harbour, "--out", folder, "--truth")
    assert Session(Store(folder)).sheets == session.sheets


def test_a_box_is_drawn_paired_accepted_and_undone_by_mouse_and_keys(session, harbour, qapp, qtbot):
    clear(session)
    qtbot.addWidget(window := LabelWindow(session))
    with qtbot.waitActive(window):
        window.show()
        window.activateWindow()
    row, picture = nearest_visible(harbour, session.sheet), window.picture
    true = true_box(harbour, session.sheet, row)
    picture.zoom(3, picture.on_screen(true).center())
    area, left = picture.on_screen(true), Qt.MouseButton.LeftButton
    qtbot.mousePress(picture, left, pos=area.bottomRight().toPoint())
    qtbot.mouseMove(picture, area.topLeft().toPoint())
    qtbot.mouseRelease(picture, left, pos=area.topLeft().toPoint())
    mark = session.sheet.marks[row]
    qtbot.waitUntil(lambda: mark in window.chart.places)
    qtbot.mouseClick(window.chart, left, pos=window.chart.places[mark].toPoint())
    assert overlap(session.sheet.labels[row].xyxy, true) > 0.85

    qtbot.keyClick(window, Qt.Key.Key_Return)
    assert (session.at, read_aton(session.store.folder)[0].notes.checked) == (1, True)
    qtbot.keyClick(window, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert (session.at, read_aton(session.store.folder)[0].notes.checked) == (0, False)
    qtbot.keyClick(window, Qt.Key.Key_C)
    assert window.message.text() == "Click a box first."
