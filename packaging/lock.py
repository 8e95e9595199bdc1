"""Writes constraints.txt, and the table in docs/licences.md, from what is installed.

To upgrade, install ".[dev,bundle]" in a new environment, run the tests, and then run this there.
"""

from importlib.metadata import Distribution, distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[1]
PROJECT = "chartfusion-gui"
TABLE_HEAD = "| Package | Version | Licence |\n|---|---|---|\n"


def needed(requirement: str) -> dict[str, Distribution]:
    found, waiting, met = {}, [Requirement(requirement)], set()
    while waiting:
        wanted = waiting.pop()
        name = canonicalize_name(wanted.name)
        for extra in {"", *wanted.extras} - {extra for known, extra in met if known == name}:
            met.add((name, extra))
            found[name] = distribution(name)
            for other in map(Requirement, found[name].requires or []):
                if other.marker is None or other.marker.evaluate({"extra": extra}):
                    waiting.append(other)
    return {name: found[name] for name in sorted(found) if name != PROJECT}


def licence(package: Distribution) -> str:
    metadata = package.metadata
    classifiers = metadata.get_all("Classifier", [])
    classified = [line.split(" :: ")[-1] for line in classifiers if line.startswith("License ::")]
    stated = metadata.get("License", "").strip()
    short = stated if len(stated) < 60 else ""
    return metadata.get("License-Expression") or short or ", ".join(classified) or "See its files"


def main() -> None:
    pins = (f"{name}=={p.version}\n" for name, p in needed(f"{PROJECT}[dev,bundle]").items())
    head = "# Written by packaging/lock.py.\n"
    (ROOT / "packaging" / "constraints.txt").write_text(head + "".join(pins), "utf-8")
    page = ROOT / "docs" / "licences.md"
    rows = (f"| {name} | {p.version} | {licence(p)} |\n" for name, p in needed(PROJECT).items())
    page.write_text(
        page.read_text("utf-8").split(TABLE_HEAD)[0] + TABLE_HEAD + "".join(rows), "utf-8"
    )


if __name__ == "__main__":
    main()
