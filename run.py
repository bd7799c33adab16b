"""Set the course up in .venv, and then open it or test it.

python run.py [DIR] [JupyterLab's options]     open your copy of the course
python run.py test [pytest's options]          run the tests; add -m "not slow" for the quick ones
python run.py grade|reset|build|pack|site ...  the other `coursekit` commands
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
EXTRAS = {"test": "dask,site,test", "site": "dask,site"}
COMMANDS = ("lab", "grade", "reset", "build", "pack", "site")


def set_up(extras: str) -> None:
    """Install once, and again only when the dependencies change or the folder moves."""
    wanted = (ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)
    stamp = VENV / f"installed-{extras}-{hashlib.sha256(wanted).hexdigest()[:12]}"
    usable = Path(PYTHON).exists()
    if stamp.exists() and usable:
        return
    print(
        "Installing the course. This needs the network, and takes a few minutes.", file=sys.stderr
    )
    venv.create(VENV, with_pip=True, symlinks=os.name != "nt", clear=not usable)
    install = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check", "-e", f".[{extras}]"]
    if subprocess.call(install, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; the lines above say why. Run this again to retry.")
    stamp.touch()


def main(words: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("The course needs Python 3.11 or later; this is " + sys.version.split()[0])
    first = words[0] if words else ""
    set_up(EXTRAS.get(first, "dask"))
    if first == "test":
        command = ["pytest", "-n", "auto", "--dist", "loadgroup", *words[1:]]
    else:
        command = ["coursekit", *([] if first in COMMANDS else ["lab"]), *words]
    os.environ["PATH"] = str(Path(PYTHON).parent) + os.pathsep + os.environ.get("PATH", "")
    if os.name != "nt":
        os.chdir(ROOT if first == "test" else ".")
        os.execv(PYTHON, [PYTHON, "-m", *command])
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the command to answer
    return subprocess.call([PYTHON, "-m", *command], cwd=ROOT if first == "test" else None)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
