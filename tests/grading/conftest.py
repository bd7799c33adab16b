from contextlib import closing

import pytest

from coursekit.grading.assignment import Assignment
from coursekit.grading.marking import Marker
from coursekit.grading.running import sandbox


@pytest.fixture(scope="session")
def marker():
    with closing(Marker(Assignment(sandboxed=not sandbox.why_unavailable()))) as marker:
        yield marker
