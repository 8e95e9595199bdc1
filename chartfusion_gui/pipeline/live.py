"""A live session. Its workers do everything, so it goes on whether or not the window is drawn."""

from collections import deque
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Condition, Event, Lock

from wakepy import keep

from chartfusion_gui.chart.chart import Chart
from chartfusion_gui.fusion.model import FusionModel
from chartfusion_gui.pipeline.analysis import Analysis, Analyst, Findings, Slots
from chartfusion_gui.pipeline.composing import DRAWN_SIZE_PX, compose
from chartfusion_gui.pipeline.feed import Moment
from chartfusion_gui.pipeline.live_alerts import gap_alert, with_equipment_alerts
from chartfusion_gui.pipeline.meters import Meters
from chartfusion_gui.pipeline.situation import DRAWN_MOUNT, Situation
from chartfusion_gui.scene.own_ship import Health, OwnShip
from chartfusion_gui.scene.scene import Alert, Mode, Scene
from chartfusion_gui.sensors.camera_sources import check_address
from chartfusion_gui.sensors.instruments import Instruments
from chartfusion_gui.sensors.link import Link
from chartfusion_gui.sensors.live_camera import LiveCamera, VideoPacket
from chartfusion_gui.sensors.live_clock import LiveClock
from chartfusion_gui.sensors.sentences import Sentence
from chartfusion_gui.sensors.transports import transport_for
from chartfusion_gui.sensors.video_frames import Frame
from chartfusion_gui.settings.learning import remember_alignment
from chartfusion_gui.settings.profiles import Profile, new_voyage_folder
from chartfusion_gui.stereo.pairing import nearest
from chartfusion_gui.voyage.manifest import log_line
from chartfusion_gui.voyage.recorder import Recorder
from chartfusion_gui.voyage.shown import Acknowledgement, ShownScene
from chartfusion_gui.workers import Worker, give_way

_IDLE_S = 0.1
_SLEPT_AFTER_S = 5.0
_REMEMBERED_S = 1800.0
_SAVES_ALIGNMENT_EVERY_S = 60.0


def _check_addresses(profile: Profile, before: Profile) -> None:
    """A camera that was accepted `before` and has gone is waited for, not refused."""
    for address in profile.links:
        transport_for(address)
    for setup in profile.cameras:
        if all(setup.address != known.address for known in before.cameras):
            check_address(setup.address)


class LiveSession:
    def __init__(
        self,
        profile: Profile,
        chart: Chart,
        model: FusionModel,
        record_to: Path | None = None,
        clock: LiveClock | None = None,
    ) -> None:
        self.clock = clock or LiveClock()
        self.keeps_awake: bool | None = None
        self.recorder: Recorder | None = None
        self.raw_sentences: deque[str] = deque(maxlen=200)
        self.links: dict[str, Link] = {}
        self.cameras: dict[str, LiveCamera] = {}
        self._instruments, self._receiving = Instruments(), Lock()
        self.model, self.meters = model, Meters()
        self._analyst = Analyst(model, meters=self.meters)
        self._known: tuple[Analysis | None, Findings | None] = None, None
        self._new_frame = Condition()
        self.camera_index = 0
        self._eyes: list[LiveCamera] = []
        self._retired: list[Worker] = []
        self._gap: Alert | None = None
        self._workers: list[Worker] = []
        self.profile, self.chart = profile, chart
        _check_addresses(profile, profile)
        if record_to:
            self.start_recording(record_to)
        self.configure(profile, chart)
        self._moment = self._compose()
        self._workers = [
            Worker("Watching", self._watch, restarts=True),
            Worker("Matching", self._analyse, restarts=True),
        ]

    @property
    def camera_names(self) -> list[str]:
        return [setup.mount.name for setup in self.profile.cameras]

    def configure(self, profile: Profile, chart: Chart) -> None:
        """Take up a changed profile, keeping the connections that it still has."""
        _check_addresses(profile, self.profile)
        before = self._source_workers()
        self.links = {
            a: self.links.get(a) or Link(a, self.clock, self._receive)
            for a in dict.fromkeys(profile.links)
        }
        self.cameras = {
            address: self.cameras.get(address)
            or LiveCamera(
                address, self.clock, partial(self._record_video, address), self._announce_frame
            )
            for address in dict.fromkeys(setup.address for setup in profile.cameras)
        }
        self._retired += set(before) - set(self._source_workers())
        for worker in self._retired:
            worker.ask_to_stop()
        self.profile, self.chart = profile, chart
        self._instruments.ship.site = profile.boat.site
        self.choose_camera(min(self.camera_index, max(len(profile.cameras) - 1, 0)))

    def choose_camera(self, index: int) -> None:
        setup = self.profile.cameras[index] if self.profile.cameras else None
        rig = setup.mount.rig if setup else None
        rights = (
            self.profile.cameras[rig.right_camera :][:1]
            if rig and rig.right_camera is not None
            else ()
        )
        self._eyes = [self.cameras[eye.address] for eye in ([setup, *rights] if setup else [])]
        for camera in self.cameras.values():
            camera.watched = camera in self._eyes
            camera.side_by_side = bool(camera.watched and rig and rig.right_camera is None)
            if not camera.watched:
                camera.latest, camera.recent = None, ()
        mount = setup.mount if setup else DRAWN_MOUNT
        self.camera_index, self._known = index, (None, None)
        self.situation = Situation(
            self._instruments, self.chart, self.profile.boat, mount, Mode.LIVE
        )

    def set_limits(self, cpa_m: float, tcpa_s: float) -> None:
        """What has been learnt of the camera and the traffic is kept."""
        boat = self.profile.boat.with_limits(cpa_m, tcpa_s)
        self.profile = self.profile.model_copy(update={"boat": boat})
        self.situation = replace(self.situation, boat=boat)

    @property
    def is_recording(self) -> bool:
        return self.recorder is not None and self.recorder.failure is None

    def moment(self) -> Moment:
        if self._workers[0].is_down:
            # Its last scene would pass for the present.
            alerts = tuple(self._own_alerts())
            blank = Scene(
                self.clock.now_s(), True, Mode.LIVE, OwnShip(), DRAWN_SIZE_PX, alerts=alerts
            )
            return Moment(blank, None, Health.LOST)
        return self._moment

    def start_recording(self, folder: Path | None = None) -> None:
        self.stop_recording()
        folder = folder or new_voyage_folder(self.clock.now_s())
        mounts = [setup.mount for setup in self.profile.cameras]
        self.recorder = Recorder(folder, self.clock.start_s, self.profile.boat, mounts, self.chart)

    def stop_recording(self) -> None:
        recorder, self.recorder = self.recorder, None
        if recorder:
            recorder.close()

    def acknowledge(self, alert: Alert) -> None:
        if alert == self._gap:
            self._gap = None
        if recorder := self.recorder:
            recorder.put(Acknowledgement(self.clock.now_s(), alert))

    def close(self) -> None:
        for worker in [*self._workers, *self._source_workers()]:
            worker.ask_to_stop()
        for link in self.links.values():
            link.worker.join(timeout_s=0.5)
        # A thread that is still inside a network when Python exits aborts the process.
        for worker in self._workers:
            worker.join()
        self.stop_recording()
        self._save_alignment()
        # One that is waiting on a dead network ends by itself, and is not waited for.
        for worker in [*self._source_workers(), *self._retired]:
            worker.join(timeout_s=0.2)

    def _source_workers(self) -> list[Worker]:
        return [link.worker for link in self.links.values()] + [
            w for camera in self.cameras.values() for w in camera.workers
        ]

    def _watched(self) -> LiveCamera | None:
        return next(iter(self._eyes), None)

    def _pair(self, frame: Frame, patient: bool = False) -> None:
        """Gives a frame its partner from the right camera. A slow one may be waited for."""
        rig, rights = self.situation.mount.rig, self._eyes[1:]
        if rig is None or not rights:
            return

        def partner() -> Frame | None:
            frames = (right.later(rig.right_delay_s or 0.0) for right in rights[0].recent)
            return nearest(frame, frames, rig.tolerance_s)

        with self._new_frame:
            patience_s = rig.tolerance_s * (patient and not rights[0].trouble())
            frame.right = self._new_frame.wait_for(partner, patience_s)

    def _receive(self, source: str, text: str) -> None:
        with self._receiving:
            # Timed under the lock, so that the log stays in order across links.
            now_s = round(self.clock.now_s(), 3)
            if recorder := self.recorder:
                recorder.put(log_line(now_s, source, text))
            if message := self._instruments.decode(source, Sentence(text, "").fields):
                self._instruments.add(now_s, source, message)
        self.raw_sentences.append(text)

    def _record_video(self, address: str, packet: VideoPacket) -> None:
        if recorder := self.recorder:
            for index, setup in enumerate(self.profile.cameras):
                if setup.address == address:
                    recorder.put((index, packet))

    def _announce_frame(self) -> None:
        with self._new_frame:
            self._new_frame.notify_all()

    def _next_frame(self, last: object) -> Frame | None:
        """Waits a moment for a frame other than `last`, and gives the newest there is."""

        def latest() -> Frame | None:
            camera = self._watched()
            return camera.latest if camera else None

        with self._new_frame:
            self._new_frame.wait_for(lambda: latest() is not last, _IDLE_S)
        return latest()

    def _analyse(self, stop: Event) -> None:
        give_way()
        slots, frame, previous_s, saved_s = (
            Slots(self.clock.start_s),
            None,
            None,
            self.clock.start_s,
        )
        # After a failure, what was known may be its cause.
        self._known = None, None
        while not stop.is_set():
            frame, situation = self._next_frame(frame), self.situation
            if frame and slots.analyses(frame.time_s, previous_s):
                surveyed, findings = slots.surveys(frame.time_s, previous_s), self._known[1]
                analysis = self._analyst.analyse(frame, situation, None if surveyed else findings)
                if surveyed:
                    self._pair(frame, patient=True)
                    findings = self._analyst.survey(findings, frame, analysis, situation)
                previous_s = frame.time_s
                if situation is self.situation:
                    self._known = analysis, findings
                if frame.time_s - saved_s > _SAVES_ALIGNMENT_EVERY_S:
                    self._save_alignment()
                    saved_s = frame.time_s

    def _save_alignment(self) -> None:
        findings, camera = self._known[1], self._watched()
        # A file that stands in for the camera says nothing of the boat's own.
        if (
            findings
            and findings.survey
            and findings.survey.learnt
            and camera
            and not camera.is_file
        ):
            remember_alignment(self.profile, self.camera_index, findings.survey.learnt)

    def _watch(self, stop: Event) -> None:
        with keep.presenting(on_fail="pass") as mode:
            self.keeps_awake = bool(mode.active)
            frame, previous_s, forgot_s = None, self.clock.now_s(), self.clock.now_s()
            while not stop.is_set():
                last, frame, now_s = frame, self._next_frame(frame), self.clock.now_s()
                if now_s - previous_s > _SLEPT_AFTER_S:
                    self._gap = gap_alert(previous_s, now_s)
                previous_s, self._moment = now_s, self._compose()
                scene = self._moment.scene
                if frame and frame is not last:
                    self.meters.delay.note(self.clock.now_s() - frame.time_s)
                    self.meters.drawing.dropped += last is not None and self._is_skipping(
                        last, frame
                    )
                if recorder := self.recorder:
                    recorder.put(ShownScene(scene.time_s, self.camera_index, True, scene))
                if now_s - forgot_s > _REMEMBERED_S / 4:
                    with self._receiving:
                        self._instruments.forget_before(now_s - _REMEMBERED_S)
                    forgot_s = now_s

    def _is_skipping(self, last: Frame, frame: Frame) -> bool:
        camera = self._watched()
        return bool(camera and any(last.time_s < f.time_s < frame.time_s for f in camera.recent))

    def _compose(self) -> Moment:
        camera, situation = self._watched(), self.situation
        frame = camera.latest if camera else None
        if camera and frame and not camera.is_stale(frame):
            health = Health.OK
            if frame.right is None:
                self._pair(frame)
            scene = compose(situation, frame.time_s, frame.size_px, *self._known)
        else:
            health = Health.LOST if camera and (frame or camera.trouble()) else Health.ABSENT
            size_px = frame.size_px if frame else DRAWN_SIZE_PX
            scene = compose(situation, self.clock.now_s(), size_px, None, self._known[1])
        alerts = with_equipment_alerts(scene.alerts, self.links.values(), self.cameras.values())
        scene = replace(scene, alerts=(*self._own_alerts(), *alerts))
        return Moment(
            replace(scene, basis="video file") if camera and camera.is_file else scene,
            frame,
            health,
            findings.traffic if (findings := self._known[1]) else None,
        )

    def _own_alerts(self) -> list[Alert]:
        alerts = [Alert(w.name, failure) for w in self._workers if (failure := w.failure)]
        if (recorder := self.recorder) and recorder.failure:
            alerts.append(Alert("recording", recorder.failure))
        return [*alerts, self._gap] if self._gap else alerts
