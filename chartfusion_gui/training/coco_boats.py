"""The published DETR's boats, to set beside our detector's vessels."""

import numpy as np
import torch
from transformers import AutoImageProcessor

from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.scene.features import SEEN_COLOURS
from chartfusion_gui.training.detr import PRETRAINED_DETR, published_detr
from chartfusion_gui.vision.detections import VESSEL, Detections

_FAINTEST_SCORE = 0.05


class CocoBoats:
    """Pictures are scaled as its authors scaled them: to 800 px on the shorter side."""

    def __init__(self) -> None:
        self._network = published_detr()
        self._processor = AutoImageProcessor.from_pretrained(PRETRAINED_DETR)
        self._boat = dict(self._network.config.label2id or {})["boat"]

    @torch.inference_mode()
    def everywhere(self, bgr: Array) -> Detections:
        inputs = self._processor(np.ascontiguousarray(bgr[..., ::-1]), return_tensors="pt")
        found = self._processor.post_process_object_detection(
            self._network(**inputs), _FAINTEST_SCORE, [bgr.shape[:2]]
        )[0]
        scores, xyxy = (
            found[key][found["labels"] == self._boat].numpy() for key in ("scores", "boxes")
        )
        colours = np.zeros((len(scores), len(SEEN_COLOURS)))
        return Detections(np.full(len(scores), VESSEL), scores, xyxy, colours)[np.argsort(-scores)]
