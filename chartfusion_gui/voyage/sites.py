"""A camera's site on shore, as users type it."""

from chartfusion_gui.chart.coordinates import degrees
from chartfusion_gui.errors import UserError
from chartfusion_gui.settings.boat import Site


def parse_site(text: str) -> Site:
    try:
        lat, lon, heading = text.split(";" if ";" in text else ",")
        return Site(
            lat_deg=degrees(lat, "latitude"),
            lon_deg=degrees(lon, "longitude"),
            heading_deg=float(heading.replace(",", ".").strip("° ")),
        )
    except ValueError as error:
        raise UserError(
            f"{text}: give a site as latitude, longitude and true heading, such as 55.68,12.59,215."
        ) from error
