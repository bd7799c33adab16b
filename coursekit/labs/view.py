"""A lab as widgets in a notebook."""

import io
from html import escape
from math import isclose, log10
from typing import TYPE_CHECKING, Any

import ipywidgets as widgets
from IPython.display import display

from coursekit import progress
from coursekit.labs.controls import Choice, Control, Notches, Player, Slider, Toggle
from coursekit.markup import notice, prose
from coursekit.student_code import Failure

if TYPE_CHECKING:
    from coursekit.labs.engine import Frame, Lab

# A reopened notebook has no live widgets, so a still picture follows as a second output. These
# rules live inside the widget, and so hide the still only while the widget is there.
_STYLE = """<style>
.jp-OutputArea:has(.coursekit-lab) .jp-OutputArea-child:has(.coursekit-still) {display: none}
.coursekit-lab .widget-html-content {line-height: 1.5; min-width: 0}
.coursekit-lab .noUi-handle:focus {outline: 2px solid var(--jp-brand-color1); outline-offset: 2px}
.coursekit-lab .widget-toggle-buttons > .widget-label {text-align: right; margin-right: 8px}
.coursekit-lab .widget-toggle-buttons {align-items: baseline; margin: 2px}
.coursekit-lab .widget-toggle-button.mod-active {font-weight: bold; text-decoration: underline}
</style>"""
_CONTROL_WIDTH = "412px"  # two to a row, in a window of 1280 pixels


def _input_for(control: Control, value: Any, label_width: str) -> Any:
    common: dict[str, Any] = {
        "value": value,
        "description": control.label,
        "style": {"description_width": label_width},
        "layout": {"width": _CONTROL_WIDTH},
    }
    if isinstance(control, Toggle):
        layout = {"width": "auto", "margin": "2px 14px"}
        return widgets.Checkbox(value, description=control.label, indent=False, layout=layout)
    if isinstance(control, Notches):
        return widgets.SelectionSlider(options=control.options, **common)
    if isinstance(control, Choice):
        if sum(len(str(option)) + 4 for option in control.options) > 50:
            return widgets.Dropdown(options=control.options, **common)
        common["style"]["button_width"] = "auto"
        common["layout"] = {"min_width": _CONTROL_WIDTH, "display": "flex"}
        return widgets.ToggleButtons(options=control.options, **common)
    assert isinstance(control, Slider)
    if control.log:
        low, high = log10(control.low), log10(control.high)
        # With a step, the browser would move a typed 0.0005 to the nearest one, 0.000501.
        return widgets.FloatLogSlider(min=low, max=high, step=None, **common)
    common |= {"min": control.low, "max": control.high, "step": control.step}
    if control.whole:
        return widgets.IntSlider(**common)
    decimals = len(f"{control.step:.6f}".rstrip("0").partition(".")[2])
    return widgets.FloatSlider(readout_format=f".{decimals}f", **common)


def _transport(control: Player, slider: Any) -> Any:
    """The slider with its play, pause and step buttons."""
    play = widgets.Play(
        value=slider.value,
        min=control.low,
        max=control.high,
        step=control.step,
        interval=control.milliseconds,
        show_repeat=False,
        layout={"flex": "none"},
    )
    widgets.jslink((play, "value"), (slider, "value"))
    step = widgets.Button(description="Step", layout={"width": "auto", "flex": "none"})
    step.on_click(lambda _: setattr(slider, "value", slider.value + control.step))
    slider.layout.width = "640px"
    return widgets.HBox([slider, play, step])


class _Readout(io.TextIOBase):
    """Lets a progress bar write into a widget."""

    def __init__(self, widget: Any) -> None:
        self._widget = widget

    def write(self, text: str) -> int:
        if text.strip():
            self._widget.value = f"<code>{escape(text.strip())}</code>"
        return len(text)


class View:
    """The controls above, then the picture, the readout, and the settings as code."""

    def __init__(self, lab: "Lab") -> None:
        self.lab = lab
        labels = [c.label for c in lab.controls.values() if not isinstance(c, Toggle)]
        label_width = f"{max(map(len, labels), default=0) + 1}ch"
        self.inputs = {
            name: _input_for(control, lab.settings[name], label_width)
            for name, control in lab.controls.items()
        }
        self._settings = dict(lab.settings)  # as last drawn; training waits for its button
        self.screen, self.status = widgets.HTML(), widgets.HTML()
        self.train_button = widgets.Button(description="Train", button_style="primary")
        self.train_button.on_click(self._train)
        for name, widget in self.inputs.items():
            widget.observe(lambda change, name=name: self._changed(name, change.new), "value")

        rows = [self._row([name for name in lab.controls if name not in lab.training_controls])]
        if lab.training_controls:
            rows[:0] = (
                self._row(lab.training_controls),
                widgets.HBox([self.train_button, self.status]),
            )
        self.widget = widgets.VBox([*rows, self.screen, widgets.HTML(_STYLE)])
        self.widget.add_class("coursekit-lab")
        self.frame = lab.frame()
        self._show(self.frame)

    def _row(self, names: list[str]) -> Any:
        children = [
            _transport(control, self.inputs[name])
            if isinstance(control := self.lab.controls[name], Player)
            else self.inputs[name]
            for name in names
        ]
        return widgets.Box(children, layout={"flex_flow": "row wrap"})

    def _changed(self, name: str, value: Any) -> None:
        if name in self.lab.training_controls:
            stale = any(
                self._rounded(other, self.inputs[other].value) != self._settings[other]
                for other in self.lab.training_controls
            )
            self.status.value = "The picture is of the old settings until you press Train." * stale
        else:
            self._redraw({name: value})

    def _train(self, button: Any) -> None:
        button.disabled, self.status.value = True, "Training…"
        token = progress.destination.set(_Readout(self.status))
        try:
            self._redraw({name: self.inputs[name].value for name in self.lab.training_controls})
        finally:
            progress.destination.reset(token)
            button.disabled, self.status.value = False, ""

    def _redraw(self, changes: dict[str, Any]) -> None:
        self._settings |= {name: self._rounded(name, value) for name, value in changes.items()}
        self.lab.settings = dict(self._settings)
        try:
            self.frame = self.lab.frame()
        except Exception as error:  # in a callback, it would reach only the log
            failure = Failure.of(error)
            words = prose(f"The lab cannot show these settings. {failure.kind}: {failure.message}")
            self.screen.value = self.frame.picture.html("opacity:0.3") + notice(words, "error")
        else:
            self._show(self.frame)

    def _rounded(self, name: str, value: Any) -> Any:
        """A slider's position has sixteen digits; the lab takes those that are shown beside it."""
        control = self.lab.controls[name]
        if not isinstance(control, Slider) or control.whole:
            return value
        if isclose(value, self._settings[name]):
            return self._settings[name]
        shown = float(f"{value:.3g}" if control.log else f"{value:.10g}")
        return min(max(shown, control.low), control.high)

    def _show(self, frame: "Frame") -> None:
        code = f'<code style="user-select:all">{escape(self.lab.code())}</code>'
        footer = f'<div style="font-size:0.9em;padding:2px 14px">These settings: {code}</div>'
        self.screen.value = frame.html() + footer


def show(lab: "Lab") -> None:
    view = View(lab)
    picture = view.frame.picture
    still = {
        "text/html": f'<div class="coursekit-still">{view.frame.html()}</div>',
        "image/png": picture.png,
        "text/plain": repr(picture),
    }
    display(view.widget)
    display(still, raw=True)
