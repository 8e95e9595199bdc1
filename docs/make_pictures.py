"""Makes the manual's pictures of the window, the README's animation and the start page's poster."""

import math
import os
import tempfile
from pathlib import Path

from PIL import Image
from PySide6.QtGui import QImage

from chartfusion_gui import bundled
from chartfusion_gui.bench.window import run_for, run_until, shown_window
from chartfusion_gui.drawing.picture import Wipe
from chartfusion_gui.drawing.plates import moment_plate, plate_size_px
from chartfusion_gui.drawing.style import Style
from chartfusion_gui.fusion.methods import load_method
from chartfusion_gui.pipeline.composing import compose
from chartfusion_gui.pipeline.player import Player
from chartfusion_gui.ui.display import display
from chartfusion_gui.voyage.opening import open_voyage

IMAGES = Path(__file__).parent / "images"


def window_pictures() -> None:
    window = shown_window()

    def at(seconds: float) -> Image.Image:
        page.seek(page.player.span_s[0] + seconds)
        run_until(lambda: page.player.settled and page.has_drawn_everything)
        run_for(1.5)
        image = window.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
        return Image.frombytes("RGBX", image.size().toTuple(), image.constBits()).convert("RGB")

    def select(name: str) -> None:
        page.select(next(row.thing for row in page.targets.rows if row.name == name))

    page = window.replay(open_voyage([bundled.HARBOUR_VOYAGE]), load_method())
    at(26)
    select("PETREL")
    at(26).save(IMAGES / "harbour.jpg")

    page = window.replay(open_voyage([bundled.DEMO_VOYAGE]), load_method())
    at(89)
    at(40).save(IMAGES / "reports.jpg")
    at(59).crop((4, 60, 1020, 590)).save(bundled.POSTER, quality=85)
    select("Channel 10")
    at(59).save(IMAGES / "window.jpg")
    both = Image.new("RGB", (1366, 384))
    for side, name in enumerate(["dusk", "night"]):
        display().change(palette=name)
        both.paste(at(59).resize((683, 384), Image.Resampling.LANCZOS), (683 * side, 0))
    both.save(IMAGES / "palettes.jpg", quality=85)
    display().change(palette="day")
    select("HERON")
    page.bookmark_button.click()
    page.plots_button.click()
    at(67).save(IMAGES / "replay.jpg")
    page.select(None)
    page.presenting.toggle()
    page.player.pause()
    at(22.5).save(IMAGES / "presenting.jpg")
    window.quit()


def animation() -> None:
    """With an error added at the start, where the buoys are large enough for a small picture."""
    player, pictures = Player(open_voyage([bundled.DEMO_VOYAGE]), load_method()), []
    player.seek(player.span_s[0] + 1)
    run_until(lambda: player.settled)
    player.add_compass_error(6)
    for number in range(84):
        player.seek(player.span_s[0] + 6 + number / 12)
        run_until(lambda: player.settled)
        moment = player.moment()
        scene = moment.scene
        by_compass = compose(player.situation, scene.time_s, scene.size_px)
        wipe = Wipe(by_compass, 0.5 + 0.47 * math.sin(2 * math.pi * number / 84))
        size_px, style = plate_size_px(scene.size_px), Style(magnified=1.25)
        bgra = moment_plate(size_px, scene, moment.frame, style, "", wipe=wipe)
        pictures.append(Image.fromarray(bgra[:720, :, 2::-1]).resize((960, 540)))
    player.close()
    first, *others = pictures
    first.save(IMAGES / "wipe.webp", save_all=True, append_images=others, duration=83, quality=35)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["CHARTFUSION_HOME"]:
        window_pictures()
        animation()
