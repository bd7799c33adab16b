"""nbval runs every notebook in a real kernel, untouched and solved."""

import subprocess
import sys

import pytest

from coursekit import catalog
from coursekit.course.build import build

SOURCES = sorted(catalog.SOURCES.glob("*.py"))
RUNS = [(source, "untouched") for source in SOURCES]
RUNS += [(source, "solved") for source in SOURCES if "BEGIN SOLUTION" in source.read_text("utf-8")]


@pytest.mark.slow
@pytest.mark.parametrize(("source", "edition"), RUNS, ids=lambda item: getattr(item, "stem", item))
def test_the_notebook_runs(source, edition, tmp_path):
    notebook = catalog.NOTEBOOKS / f"{source.stem}.ipynb"
    if edition == "solved":
        (notebook,) = build(source, tmp_path, solutions=True)
    nbval = [sys.executable, "-m", "pytest", "--nbval-lax", "-q", "-p", "no:cacheprovider"]
    run = subprocess.run(
        [*nbval, notebook], capture_output=True, encoding="utf-8", errors="replace"
    )
    assert run.returncode == 0, run.stdout[-4000:]
