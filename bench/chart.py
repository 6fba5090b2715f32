"""The results as an SVG chart: a group of bars for each workload and figure, each group to its own scale."""

from xml.etree import ElementTree

from bench import report
from bench.markdown import number
from bench.results import ENGINES, NCNN, ORT_CPU, ORT_WEBGPU, ORT_WNN, OURS, Results, Row

_COLOURS = {OURS: "#0072b2", ORT_WNN: "#56b4e9", ORT_WEBGPU: "#e69f00", NCNN: "#cc79a7", ORT_CPU: "#b8bec4"}
_COLUMNS, _GROUP_WIDTH, _LONGEST_BAR, _BAR, _MARGIN = 3, 290, 215, 14, 20
_WIDTH = _COLUMNS * _GROUP_WIDTH + _MARGIN


def _add(parent: ElementTree.Element, tag: str, text: str = "", **attributes: object) -> None:
    named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    ElementTree.SubElement(parent, tag, named).text = text


def _group(svg: ElementTree.Element, x: int, y: int, row: Row, figure: str, engines: list[str]) -> None:
    _add(svg, "text", row.title, x=x, y=y)
    if advantage := row.advantage(figure):
        style = {"text_anchor": "end", "font_weight": "bold", "fill": _COLOURS[OURS]}
        _add(svg, "text", number(advantage, "x"), x=x + _LONGEST_BAR + 35, y=y, **style)
    values = [row.figure(engine, figure) for engine in engines]
    largest = max(filter(None, values))
    for index, (engine, value) in enumerate(zip(engines, values, strict=True)):
        top, length, label = y + 6 + index * _BAR, 0, "no figure"
        if value:
            length = max(1, round(value / largest * _LONGEST_BAR))
            label = number(value / report.FIGURES[figure][1])
            _add(svg, "rect", x=x, y=top, width=length, height=_BAR - 2, fill=_COLOURS[engine])
        _add(svg, "text", label, x=x + length + 4, y=top + _BAR - 4, font_size=11)


def render(results: Results) -> str:
    devices = results.devices()
    engines = [engine for engine in ENGINES if engine in devices]
    style = {"font-family": "sans-serif", "font-size": "12", "fill": "#1f2328"}
    svg = ElementTree.Element("svg", {"xmlns": "http://www.w3.org/2000/svg", **style})
    _add(svg, "title", "libwebnn and its peers on one driver")
    _add(svg, "rect", width="100%", height="100%", fill="white")
    for index, engine in enumerate(engines):
        x = _MARGIN + index * 115
        _add(svg, "rect", x=x, y=_MARGIN, width=12, height=12, fill=_COLOURS[engine])
        _add(svg, "text", ENGINES[engine], x=x + 17, y=_MARGIN + 10)
    hint = "Shorter is better. Bold: the best peer's figure over ours."
    _add(svg, "text", hint, x=_WIDTH - _MARGIN, y=_MARGIN + 10, text_anchor="end")

    y = _MARGIN + 46
    for figure, (heading, _) in report.FIGURES.items():
        rows = report.rows_with(results, figure)
        if rows:
            _add(svg, "text", heading, x=_MARGIN, y=y, font_size=15, font_weight="bold")
            y += 24
        for first in range(0, len(rows), _COLUMNS):
            for column, row in enumerate(rows[first : first + _COLUMNS]):
                _group(svg, _MARGIN + column * _GROUP_WIDTH, y, row, figure, engines)
            y += len(engines) * _BAR + 32

    for line in [f"{results.machine}; {devices.get(OURS, '')}".rstrip("; "), *report.notes(results)]:
        _add(svg, "text", line, x=_MARGIN, y=y, font_size=11, fill="#59636e")
        y += 15
    svg.attrib |= {"width": str(_WIDTH), "height": str(y), "viewBox": f"0 0 {_WIDTH} {y}"}
    ElementTree.indent(svg)
    return ElementTree.tostring(svg, encoding="unicode") + "\n"
