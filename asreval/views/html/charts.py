"""Line charts as inline SVG. The report's style sheet colours them, and its own legend names the lines."""

from collections.abc import Callable, Sequence
from xml.etree.ElementTree import Element

import pygal
from markupsafe import Markup

Line = Sequence[float | None]

_MOST_LABELS = 9


def line_chart(
    labels: Sequence[str], lines: Sequence[Line], y_label: Callable[[float], str], width: int, dots: bool = True
) -> Markup:
    """Lines are broken where a value is None, and the scale starts at zero."""
    highest = max((value for line in lines for value in line if value is not None), default=0)
    chart = pygal.Line(
        width=width,
        height=250,
        margin=12,
        margin_right=40,
        js=[],
        css=[],
        show_legend=False,
        show_dots=dots,
        dots_size=3.5,
        range=(0, highest * 1.04 or 1),
        min_scale=3,
        max_scale=6,
        value_formatter=y_label,
        truncate_label=-1,
        style=pygal.style.Style(label_font_size=12, major_label_font_size=12),
    )
    step = -(-len(labels) // _MOST_LABELS)
    chart.x_labels = ["" if index % step else label for index, label in enumerate(labels)]
    for line in lines:
        chart.add("", list(line), allow_interruptions=True)
    chart.add_xml_filter(_without_script)
    return Markup(chart.render(is_unicode=True, disable_xml_declaration=True))


def _without_script(root: Element) -> Element:
    """The library's script, styles and notes for tooltips are of no use here."""
    for parent in list(root.iter()):
        for child in [child for child in parent if child.tag in ("defs", "desc", "title")]:
            parent.remove(child)
    return root
