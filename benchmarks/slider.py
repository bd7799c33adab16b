"""Slider to pixels in JupyterLab and Chromium: the step-size lab beside `interact`, in one run.

python benchmarks/slider.py

Both draw the same picture from the same numbers. `interact` makes a new pyplot figure for each
move, as it is usually used. The clock runs in the page, from the slider's move to the animation
frame after the new image has decoded. The two take turns.
"""

import sys
import tempfile
from pathlib import Path
from statistics import median

import nbformat

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "scripts"))

from browser import chromium, open_notebook, run_all, serving

MOVES = 30
OURS = "from coursekit import labs\nlabs.step_size()"
PEER = """
import matplotlib.pyplot as plt
from ipywidgets import FloatLogSlider, interact
from coursekit.plots.style import styled
lab = labs.step_size()

@interact(eta=FloatLogSlider(0.0005, min=-5, max=-1.5, step=None))
def show(eta):
    with styled():
        figure = plt.figure(dpi=100, layout="constrained")
        draw = lab._stage(figure, "raw")
        for axes in figure.axes:
            axes.set_autoscale_on(False)
        draw(lab.result(eta=eta))
        plt.show()
"""
MOVE = """async ([index, position]) => {
    const cell = document.querySelectorAll('.jp-CodeCell')[index];
    const image = () => cell.querySelector('.jupyter-widgets img, .widget-output img');
    cell.scrollIntoView();
    await new Promise(done => setTimeout(done, 400));
    const before = image().src, start = performance.now();
    await new Promise(done => {
        const watch = new MutationObserver(() => {
            if (image() && image().src !== before) { watch.disconnect(); done(); }
        });
        watch.observe(cell, {childList: true, subtree: true, attributes: true});
        cell.querySelector('.noUi-target').noUiSlider.set(position);
    });
    await image().decode();
    await new Promise(requestAnimationFrame);
    return performance.now() - start;
}"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, (OURS, PEER))])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, Path(folder, "race.ipynb"))
        with serving(Path(folder)) as address, chromium() as page:
            open_notebook(page, address, "race.ipynb")
            run_all(page)
            page.wait_for_selector(".widget-output img")
            positions = [-4.5 + 2 * move / MOVES for move in range(MOVES)]
            times = [[page.evaluate(MOVE, [i, position]) for i in (0, 1)] for position in positions]
    ours, peer = map(median, zip(*times, strict=True))
    print(f"median of {MOVES} moves: lab {ours:.0f} ms, interact {peer:.0f} ms: {peer / ours:.1f}x")


if __name__ == "__main__":
    main()
