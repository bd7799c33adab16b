"""Text for people: counts in words, and safe HTML in the colours of JupyterLab's theme."""

import re
from html import escape

_TONES = {
    "success": "var(--jp-success-color1, #388e3c)",
    "warn": "var(--jp-warn-color1, #f57c00)",
    "error": "var(--jp-error-color1, #d32f2f)",
    "quiet": "var(--jp-border-color1, #bdbdbd)",
}


def counted(number: int, noun: str) -> str:
    """As in "1 step" and "2,000 steps"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def prose(text: str) -> str:
    """Escape `text`, keeping its line breaks and setting `backticked` parts as code."""
    return re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escape(text)).replace("\n", "<br>")


def notice(html: str, tone: str) -> str:
    """A box with a coloured edge. MathJax leaves it alone, so a `$` in it stays a `$`."""
    style = f"border-left:4px solid {_TONES[tone]};padding:4px 10px;line-height:1.5;max-width:68em"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{html}</div>'
