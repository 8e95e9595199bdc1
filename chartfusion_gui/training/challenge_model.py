"""Any method, as the torch module that the ATON challenge's script calls."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from chartfusion_gui.datasets.aton import sample_of, size_of, to_fractions
from chartfusion_gui.evaluation.aton_set import answer
from chartfusion_gui.evaluation.submission import ENTRY_FILE, Entry
from chartfusion_gui.fusion import methods
from chartfusion_gui.fusion.matchers import Shot
from chartfusion_gui.settings import storage


class ChallengeModel(nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._entry = storage.load(folder / ENTRY_FILE, Entry)
        self._model = methods.assembled(self._entry.method, folder)
        # Follows the script's `to(device)`, since it wants the answers there.
        self.place = nn.Buffer(torch.empty(0))

    def forward(
        self,
        images: Sequence[Tensor],
        queries: Sequence[Tensor],
        masks: Sequence[Tensor],
        imu_rows: Sequence[Tensor],
    ) -> dict[str, Tensor]:
        """`pred_logits` are probabilities, as the challenge has them."""
        answers = []
        for rgb, rows, mask, imu in zip(images, queries, masks, imu_rows, strict=True):
            bgr = np.ascontiguousarray(rgb.flip(0).permute(1, 2, 0).numpy())
            sample = sample_of(Path(), rows[mask].double().numpy(), imu.double().numpy().ravel())
            asked = replace(sample, camera=self._entry.camera).queries(size_of(bgr))
            _, matches = answer(self._model, asked, Shot(bgr))
            fractions = to_fractions(np.nan_to_num(matches.xyxy), *size_of(bgr))
            answers.append(torch.zeros(len(rows), 5))
            answers[-1][mask] = torch.tensor(
                np.column_stack([matches.visibility, fractions])
            ).float()
        padded = pad_sequence(answers, batch_first=True).to(self.place.device)
        return {"pred_logits": padded[..., 0], "pred_boxes": padded[..., 1:]}
