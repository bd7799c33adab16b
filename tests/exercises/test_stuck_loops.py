"""A loop that can never end is stopped early. One that could end never is."""

import random
import sys

import pytest

from coursekit import stuck_loops
from coursekit.student_code import Failure, TimeUp, time_limit

STUCK = {
    "no step": """
        def f():
            w, step, steps = np.ones(3), 0, 5
            while step < steps:
                w = w / 2
    """,
    "no step, with a helper": """
        def gradient(w):
            return np.ones((3, 3)) @ w
        def f():
            w, step = np.ones(3), 0
            while step < 5:
                w = w - 0.1 * gradient(w)
    """,
    "no step through a list": """
        def f(values=[1, 2, 3]):
            total, i = 0, 0
            while i < len(values):
                total += values[i]
    """,
    "a search that stops narrowing": """
        def f(items=[1, 3, 5], target=9):
            low, high = 0, len(items) - 1
            while low <= high:
                mid = (low + high) // 2
                if items[mid] == target:
                    return mid
                if items[mid] < target:
                    low = mid
                else:
                    high = mid - 1
    """,
    "a cycle": """
        def f(n=6):
            steps = 0
            while n > 0:
                n = 3 * n + 1 if n % 2 else n // 2
                steps += 1
    """,
    "inside a counted loop, in a helper": """
        def insert(a):
            for i in range(1, len(a)):
                j = i - 1
                while j >= 0 and a[j] > a[i]:
                    pass
        def f():
            insert([1, 3, 2])
    """,
    "a break that is never reached": """
        def f():
            old, new = np.zeros(3), np.ones(3)
            while True:
                if np.abs(new - old).max() < 1e-6:
                    break
    """,
}
# In each, what the condition names keeps its value, or keeps coming back to it.
MAY_END = {
    "a break on a count": """
        def f():
            going, count = True, 0
            while going:
                count += 1
                if count > 10**12:
                    break
    """,
    "a flag set on a count": """
        def f():
            done, count = False, 0
            while not done:
                count += 1
                late = count > 10**12
                if late:
                    done = True
    """,
    "chance": """
        def f():
            while np.random.random() > 1e-15:
                pass
    """,
    "a generator of numbers": """
        def f(rng=np.random.default_rng(0)):
            hit = False
            while not hit:
                hit = rng.random() < 1e-15
    """,
    "a helper": """
        calls = [0]
        def abs():
            calls[0] += 1
            return calls[0] < 10**12
        def f():
            while abs():
                pass
    """,
    "a global": """
        going, calls = True, 0
        def step():
            global going, calls
            calls += 1
            going = calls < 10**12
        def f():
            while going:
                step()
    """,
    "a closure": """
        def f():
            going, calls = True, 0
            def step():
                nonlocal going, calls
                calls += 1
                going = calls < 10**12
            while going:
                step()
    """,
    "a list that a helper empties": """
        def shorten(left, count):
            if count > 10**12:
                left.pop()
        def f():
            left, count = [1], 0
            while left:
                count += 1
                shorten(left, count)
    """,
    "a list emptied under another name": """
        def f():
            left, count = [1], 0
            same = left
            while len(left):
                count += 1
                if count > 10**12:
                    same.pop()
    """,
    "a list that another thread will fill": """
        import threading
        def f():
            results, waited = [], 0
            timer = threading.Timer(1, results.append, [1])
            timer.start()
            while not results:
                waited += 1
    """,
    "an exception that the caller catches": """
        def drain(numbers):
            while True:
                next(numbers)
        def f():
            try:
                drain(iter(range(10**12)))
            except StopIteration:
                pass
    """,
    "short loops inside a counted one": """
        def f():
            for _ in range(10**12):
                j = 0
                while j < 2:
                    j += 1
    """,
    "short loops inside one over equal items": """
        import itertools
        def f():
            for one in itertools.repeat(1, 10**12):
                j = 0
                while j < 2:
                    j += one
    """,
    "short loops in many calls": """
        def short():
            j = 0
            while j < 1000:
                j += 500
        def f():
            for _ in range(10**12):
                short()
    """,
    "one long pass": """
        def long():
            for _ in range(10**12):
                pass
        def f():
            i = 0
            while i < 1:
                long()
                i += 1
    """,
    "one long inner loop": """
        def f():
            i = 0
            while i < 1:
                for _ in range(10**12):
                    pass
                i += 1
    """,
    "one long comprehension": """
        def f():
            i = 0
            while i < 1:
                [n for n in range(10**12) if n < 0]
                i += 1
    """,
    "a generator that its caller will leave": """
        def ones():
            while True:
                yield 1
        def f():
            for count, _ in enumerate(ones()):
                if count > 10**12:
                    break
    """,
}


def stopped(function, seconds):
    with pytest.raises(TimeUp) as raised, time_limit(seconds):
        function()
    return Failure.of(raised.value)


@pytest.mark.parametrize("name", STUCK)
def test_a_loop_that_can_never_end_does_not_use_up_its_time(cell, name):
    failure = stopped(cell(STUCK[name])["f"], 20)
    assert failure.stuck and failure.endless and "can never end" in failure.explain()


@pytest.mark.parametrize("name", MAY_END)
def test_a_loop_that_may_end_gets_all_its_time(cell, name):
    assert not stopped(cell(MAY_END[name])["f"], 0.8).stuck


def test_a_loop_around_the_limit_is_not_blamed_on_what_runs_inside(cell):
    source = """
        def slow():
            for _ in range(10**12):
                pass
        def f():
            while True:
                return stopped(slow, 0.8)
    """
    assert not cell(source, stopped=stopped)["f"]().stuck


STEPS = ["a += 1", "b = (b + 1) % 3", "a = b", "c = a % 2", "c += b", "same = left", "same = [1]"]
STEPS += ["left[0] = c", "same[0] += 1", "same += [0]", "same.append(b)", "b = len(left)", "pass"]
TESTS = ["a < 9", "b != 2", "c < 4", "left[0] < 3", "len(left) < 4", "same[0] < 7", "a % 5 < 4"]


def random_block(rng, depth):
    lines = []
    for _ in range(rng.randint(1, 3)):
        heading = rng.choice([None] * 4 + ["if", "if not", "while", "for"]) if depth else None
        if heading is None:
            lines.append(rng.choice(STEPS))
            continue
        inner = random_block(rng, depth - 1) + rng.choice([[], [], ["break"], ["continue"]])
        test = f"k{depth} in range(b + 2)" if heading == "for" else rng.choice(TESTS)
        lines += [f"{heading} {test}:", *(f"    {line}" for line in inner)]
    return lines


def traced(function, lines=600):
    """Is it called stuck when looked at on each of its first lines? And does it end?"""
    watch, seen = stuck_loops.LoopWatch(), []

    def trace(frame, event, _):
        seen.append(len(seen) < 60 and watch.is_stuck([frame]))
        if len(seen) > lines:
            raise TimeUp
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        function()
    except TimeUp:
        return any(seen), False
    finally:
        sys.settrace(before)
    return any(seen), True


def test_no_random_loop_that_ends_is_called_stuck(cell, monkeypatch):
    monkeypatch.setattr(stuck_loops, "_LEAST_WORK", -1)
    rng, outcomes = random.Random(0), []
    for _ in range(120):
        body = ["a = b = c = 0", "left = [0]", rng.choice(["same = left", "same = [0]"])]
        body += [f"while {rng.choice(TESTS)}:", *(f"    {line}" for line in random_block(rng, 2))]
        source = "\n    ".join(["def f():", *body])
        outcomes.append(traced(cell(source)["f"]))
        assert outcomes[-1] != (True, True), source
    assert outcomes.count((True, False)) > 10 and outcomes.count((False, True)) > 10
