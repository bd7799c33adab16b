import io
import time

from coursekit import progress


def test_work_that_ends_early_leaves_a_full_bar():
    def two_of_ten():
        for item in "ab":
            time.sleep(0.3)
            yield item

    token = progress.destination.set(screen := io.StringIO())
    assert list(progress.progress(two_of_ten(), "growing", total=10)) == ["a", "b"]
    progress.destination.reset(token)
    assert "100%" in screen.getvalue().rpartition("\r")[2]
