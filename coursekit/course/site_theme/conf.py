"""Sphinx's settings for the site."""

from typing import Any

from docutils import nodes
from latex2mathml.converter import convert

project = html_title = "Neural networks, hands on"
copyright = "The coursekit authors. Lessons: CC BY 4.0"
extensions = ["myst_nb"]
myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 3
nb_execution_mode = "off"
nb_merge_streams = True
html_theme = "furo"
html_static_path = ["static"]
html_css_files = ["course.css"]
html_copy_source = False
html_math_renderer = "mathml"  # browsers draw it themselves, so no script comes from the network


def _formula(translator: Any, node: nodes.Element) -> None:
    block = isinstance(node, nodes.math_block)
    translator.body.append(convert(node.astext(), display="block" if block else "inline"))
    raise nodes.SkipNode


def setup(app: Any) -> None:
    app.add_html_math_renderer("mathml", (_formula, None), (_formula, None))
