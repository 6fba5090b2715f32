"""Markdown that also reads well in a terminal."""


def number(value: float | None, suffix: str = "") -> str:
    if value is None:
        return "-"
    return (f"{value:.0f}" if value >= 99.95 else f"{value:#.3g}") + suffix


def markdown_table(table: list[list[str]], text_columns: int = 1) -> str:
    """The first line is the heading. Columns after the `text_columns` are aligned right."""
    if len(table) < 2:
        return ""
    columns = []
    for index, (heading, *cells) in enumerate(zip(*table, strict=True)):
        width = max(map(len, [heading, *cells]))
        align, rule = (str.ljust, "-") if index < text_columns else (str.rjust, ":")
        columns.append([align(cell, width) for cell in [heading, rule.rjust(width, "-"), *cells]])
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*columns, strict=True))
