"""DINOv2's description of a picture, by which one boat can be told from another."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from chartfusion_gui.errors import UserError, missing_extra
from chartfusion_gui.geometry.frames import Array

DINO = "facebook/dinov2-small"
_SIZE_PX = (224, 112)
_MEAN_RGB, _SPREAD_RGB = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Embedder:
    """Loads the model from a folder, or from Hugging Face's cache after downloading it once."""

    def __init__(self, folder: Path | None = None) -> None:
        try:
            import transformers
        except ImportError as error:
            raise UserError(missing_extra("Recognising a vessel", "recognise")) from error
        transformers.logging.disable_progress_bar()
        try:
            self._model = transformers.Dinov2Model.from_pretrained(folder or DINO)
        except ImportError as error:
            raise UserError(missing_extra("Recognising a vessel", "recognise")) from error
        except (OSError, ValueError, RuntimeError) as error:
            raise UserError(
                f"{folder}: not a folder with a DINOv2 model."
                if folder
                else f"{DINO} could not be downloaded. Go online once, or give --dino FOLDER."
            ) from error

    def __call__(self, crops: Sequence[Array]) -> Array:
        """A unit vector for each BGR or BGRA crop, alike whichever way the boat heads."""
        import torch

        rgb = np.array(
            [cv2.resize(crop, _SIZE_PX, interpolation=cv2.INTER_AREA)[..., 2::-1] for crop in crops]
        )
        pixels = torch.tensor((rgb / 255 - _MEAN_RGB) / _SPREAD_RGB, dtype=torch.float32).permute(
            0, 3, 1, 2
        )
        with torch.inference_mode():
            both = self._model(torch.cat([pixels, pixels.flip(3)])).pooler_output
        return np.asarray(torch.nn.functional.normalize(both.reshape(2, len(rgb), -1).sum(0)))
