import ast
import os
from functools import cache

import pytest

# Tests run side by side, one a core; kernels and workers started from here inherit this.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from coursekit import catalog  # noqa: E402
from coursekit.course.build import notebook_from, sources_in  # noqa: E402


@cache
def _run_solved(name):
    """Run a lesson's worked edition here, keeping its names and what each cell shows."""
    namespace, shown = {"__name__": "__main__"}, []
    source = next(path for path in sources_in(catalog.SOURCES) if path.stem == name)
    for cell in notebook_from(source, solutions=True).cells:
        if cell.cell_type == "code" and (tree := ast.parse(cell.source)).body:
            last = tree.body.pop() if isinstance(tree.body[-1], ast.Expr) else None
            exec(compile(tree, name, "exec"), namespace)
            if last:
                shown.append(eval(compile(ast.Expression(last.value), name, "eval"), namespace))
    return namespace, shown


@pytest.fixture(scope="session")
def solved():
    """`names, shown = solved("03_step_size")`."""
    return _run_solved
