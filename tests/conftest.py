import os
import sys
import threading
from pathlib import Path

import pytest
from helpers import eventually
from hypothesis import settings

from chartfusion_gui.bench.inputs import render_voyage
from chartfusion_gui.chart.chart import Chart
from chartfusion_gui.fusion.methods import load_method
from chartfusion_gui.pipeline.live import LiveSession
from chartfusion_gui.settings.profiles import Profile
from chartfusion_gui.workers import Worker

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=150, database=None
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_settings_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("CHARTFUSION_HOME", str(tmp_path / "home"))


@pytest.fixture(autouse=True)
def _workers_are_joined():
    before = set(threading.enumerate())
    yield
    eventually(lambda: not Worker.running, what="every worker to end")
    eventually(
        lambda: all(t in before or t.daemon for t in threading.enumerate()), what="other threads"
    )


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("CHARTFUSION_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("real data is not shipped; set CHARTFUSION_TEST_DATA to its folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def model():
    return load_method()


@pytest.fixture(scope="session")
def harbour(tmp_path_factory):
    """Six simulated seconds, with the compass three degrees out."""
    folder = tmp_path_factory.mktemp("voyages") / "harbour"
    return render_voyage(folder, (1280, 720), seconds=6, frames_a_second=5, seed=11)


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs the command in this process. Returns what it printed, or raises SystemExit."""
    from chartfusion_gui.cli.main import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["chartfusion", *map(str, arguments)])
        try:
            main()
        except SystemExit as stop:
            if stop.code:
                raise
        return capsys.readouterr().out

    return run


@pytest.fixture
def window(qapp, qtbot):
    from chartfusion_gui.ui.main_window import MainWindow

    main = MainWindow()
    with qtbot.waitActive(main):
        main.show()
        main.activateWindow()
    yield main
    main.quit()
    main.deleteLater()


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)


@pytest.fixture
def aboard():
    """Keeps equipment, and unplugs it at the end."""
    fitted = []
    yield lambda equipment: (fitted.append(equipment), equipment)[1]
    for equipment in reversed(fitted):
        equipment.unplug()


@pytest.fixture
def go_live(model):
    sessions = []

    def start(*links, cameras=(), chart=None, record_to=None):
        profile = Profile().overridden(cameras, links, [])
        sessions.append(LiveSession(profile, chart or Chart(), model, record_to))
        return sessions[-1]

    yield start
    for session in sessions:
        session.close()
