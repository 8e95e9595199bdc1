"""What the names of files and topics say of their order, and of which eye took them."""

import re
from typing import Literal


def side_of(name: str) -> Literal["left", "right"] | None:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    found = set(re.findall(r"(?<![a-z])(left|right)(?![a-z])", words))
    return "left" if found == {"left"} else "right" if found == {"right"} else None


def natural_order(name: str) -> list[str]:
    """Puts 9 before 10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]
