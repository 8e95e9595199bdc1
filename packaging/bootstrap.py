"""Sets up everything on a new machine, then opens the demo, runs the tests or builds a bundle.

    python3 packaging/bootstrap.py demo
    python3 packaging/bootstrap.py test
    python3 packaging/bootstrap.py bundle

Uses only the standard library. Anything after the first word goes to the demo or to pytest.
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LOCK = ROOT / "packaging" / "constraints.txt"
# Each task's environment, what goes in it, and what it runs. A bundle takes in whatever it finds,
# so it has an environment of its own.
TASKS = {
    "demo": (".venv", ".", ["-m", "chartfusion_gui", "demo"]),
    "test": (".venv", ".[dev]", ["-m", "pytest"]),
    "bundle": ("build/venv", ".[bundle]", ["packaging/bundle.py"]),
}
# What Qt's wheels expect the system to have.
DEBIAN_PACKAGES = """
    fonts-dejavu-core libdbus-1-3 libegl1 libfontconfig1 libgl1 libglib2.0-0 libx11-xcb1
    libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0
    libxcb-shape0 libxcb-xinerama0 libxcb-xkb1 libxkbcommon-x11-0 libxkbcommon0 python3-venv
"""


def run(*command: object) -> None:
    if code := subprocess.call([str(word) for word in command], cwd=ROOT):
        sys.exit(code)


def install_system_packages() -> None:
    if sys.platform != "linux" or not shutil.which("apt-get"):
        return
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package}\n"]
    listed = subprocess.check_output(query, text=True).splitlines()
    # Newer releases add t64 to some names, and still install them by the old ones.
    installed = {line.split()[1].removesuffix("t64") for line in listed if line.startswith("inst")}
    if missing := sorted(set(DEBIAN_PACKAGES.split()) - installed):
        print("Installing", *missing, flush=True)
        apt = ["sudo"] * (os.geteuid() != 0) + ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
        run(*apt, "update", "-qq")
        run(*apt, "install", "-qq", "--yes", "--no-install-recommends", *missing)


def install_python_packages(environment: Path, requirement: str) -> Path:
    """Skipped when nothing has changed, so that the demo starts quickly and offline.

    Returns the environment's Python.
    """
    python = environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    wanted = hashlib.sha256(requirement.encode() + (ROOT / "pyproject.toml").read_bytes())
    wanted.update(LOCK.read_bytes())
    stamp = environment / f"installed-{wanted.hexdigest()[:16]}"
    if not stamp.exists():
        print(f"Installing ChartFusion's packages in {environment}", flush=True)
        run(sys.executable, "-m", "venv", environment)
        run(
            python,
            "-m",
            "pip",
            "install",
            "--quiet",
            "--constraint",
            LOCK,
            "--editable",
            requirement,
        )
        stamp.touch()
    return python


def main() -> None:
    task, *rest = sys.argv[1:] or [""]
    if task not in TASKS:
        sys.exit(__doc__)
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("ChartFusion needs Python 3.11 or newer.")
    install_system_packages()
    environment, requirement, command = TASKS[task]
    run(install_python_packages(ROOT / environment, requirement), *command, *rest)


if __name__ == "__main__":
    main()
