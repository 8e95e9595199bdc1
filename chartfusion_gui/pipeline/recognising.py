"""Keeps the vessel of interest marked in scenes. DINO is slow, so no frame waits for it."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from threading import Event

import numpy as np

from chartfusion_gui.errors import FileError, require_content
from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.scene.scene import Alert, Scene
from chartfusion_gui.scene.vessels import CameraVessel, TrackId
from chartfusion_gui.sensors.video_frames import Frame
from chartfusion_gui.traffic.recognition import NARROWEST_PX, Gallery, crop_of
from chartfusion_gui.vision.detections import VESSEL
from chartfusion_gui.vision.detector import Detector
from chartfusion_gui.vision.embedding import Embedder
from chartfusion_gui.vision.images import read_image
from chartfusion_gui.voyage.picture_folders import pictures_in
from chartfusion_gui.workers import Worker

_LOOK_EVERY_S = 3.0
_CLEAR_BELOW_SHARE = 0.1
_IDLE_S = 0.2


@dataclass(frozen=True)
class Interest:
    """A vessel known from `pictures`, or as the track with `key`."""

    name: str
    pictures: tuple[Path, ...] = ()
    key: TrackId | None = None

    @classmethod
    def pictured_in(cls, folder: Path) -> "Interest":
        require_content(folder)
        if not (pictures := tuple(p for paths in pictures_in(folder).values() for p in paths)):
            raise FileError(folder, "give a folder with pictures of the vessel.")
        return cls(folder.resolve().name, pictures)


class Recogniser:
    """Works in step with its caller. `dino` is the model's folder, if it is not to be fetched."""

    def __init__(self, interest: Interest, dino: Path | None = None) -> None:
        self.interest = interest
        self._gallery = Gallery(Embedder(dino))
        self._looked_s: dict[TrackId, float] = {}
        self.keys = frozenset({interest.key} - {None})
        detector = Detector()
        for path in interest.pictures:
            self._gallery.learn(_largest_vessel(read_image(path), detector))

    def look(self, scene: Scene, frame: Frame) -> None:
        """At each boat that is in plain view and has not been looked at lately."""
        boxed = [vessel for vessel in scene.vessels if vessel.xyxy]
        xyxy = np.array([vessel.xyxy for vessel in boxed]).reshape(-1, 4)
        overlap = boxes.intersections(xyxy, xyxy).sum(axis=1) / boxes.areas(xyxy) - 1
        for vessel, box, shared in zip(boxed, xyxy, overlap, strict=True):
            since_s = abs(scene.time_s - self._looked_s.get(vessel.key, -np.inf))
            whole = box[0] > 1 and box[2] < scene.size_px[0] - 1 and shared < _CLEAR_BELOW_SHARE
            if whole and since_s >= _LOOK_EVERY_S and box[2] - box[0] >= NARROWEST_PX:
                self._looked_s[vessel.key] = scene.time_s
                crop = crop_of(frame.pixels(), boxes.as_box(box))
                if vessel.key == self.interest.key:
                    self._gallery.learn(crop)
                elif self._gallery.is_track(vessel.key, crop):
                    self.keys |= {vessel.key}
                else:
                    self.keys -= {vessel.key}

    def marked(self, scene: Scene) -> Scene:
        return _marked(scene, self.keys, self.interest.name)


def _marked(scene: Scene, keys: frozenset[TrackId | None], name: str) -> Scene:
    def mark(vessel: CameraVessel) -> CameraVessel:
        return replace(vessel, recognised_as=name) if vessel.key in keys else vessel

    return replace(scene, vessels=tuple(map(mark, scene.vessels)))


def _largest_vessel(bgr: Array, detector: Detector) -> Array:
    """A picture in which no large boat is found is taken to be cropped already."""
    xyxy = detector.everywhere(bgr, 640).of_kind(VESSEL).confident().xyxy
    wide = xyxy[boxes.sizes(xyxy)[:, 0] > max(NARROWEST_PX, bgr.shape[1] / 8)]
    whole = np.array([0, 0, *bgr.shape[1::-1]])
    return crop_of(bgr, boxes.as_box(wide[boxes.areas(wide).argmax()] if len(wide) else whole))


class BackgroundRecogniser:
    """Loads the model and looks in a worker, always at the newest frame."""

    def __init__(self, interest: Interest, dino: Path | None = None) -> None:
        self.interest = interest
        self._latest: tuple[Scene, Frame] | None = None
        self.keys = frozenset({interest.key} - {None})
        self._worker = Worker("Recognising", partial(self._run, dino))

    @property
    def failure(self) -> str | None:
        return self._worker.failure

    def _run(self, dino: Path | None, stop: Event) -> None:
        recogniser = Recogniser(self.interest, dino)
        while not stop.wait(_IDLE_S):
            if latest := self._latest:
                recogniser.look(*latest)
                self.keys = recogniser.keys

    def marked(self, scene: Scene, frame: Frame | None) -> Scene:
        self._latest = (scene, frame) if frame else None
        if failure := self._worker.failure:
            scene = replace(scene, alerts=(*scene.alerts, Alert(self._worker.name, failure)))
        return _marked(scene, self.keys, self.interest.name)

    def close(self) -> None:
        """A download or a look that is under way ends by itself."""
        self._worker.join(timeout_s=0.3)
