"""What can be exported, and the files that each kind makes."""

from enum import StrEnum


class Kind(StrEnum):
    PNG = "png"
    MP4 = "mp4"
    CSV = "csv"
    GEOJSON = "geojson"
    GPX = "gpx"
    HTML = "html"


FILES = {
    Kind.PNG: ("picture.png",),
    Kind.MP4: ("clip.mp4",),
    Kind.CSV: ("tracks.csv", "sightings.csv"),
    Kind.GEOJSON: ("voyage.geojson",),
    Kind.GPX: ("voyage.gpx",),
    Kind.HTML: ("report.html",),
}
