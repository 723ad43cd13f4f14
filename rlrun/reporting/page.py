"""The report as one self-contained HTML page."""

import base64
from collections.abc import Sequence
from html import escape

from rlrun.reporting.figures import RenderedFigure
from rlrun.reporting.tables import Table

STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1a1a1a; max-width: 72em; margin: 2em auto;
  padding: 0 1.5em }
h2 { font-size: 1.15em; margin: 2em 0 .4em }
p, figcaption { color: #555; font-size: .92em }
figure { margin: 0 }
img { max-width: 100% }
.table { overflow-x: auto }
table { border-collapse: collapse; border-block: 2px solid; font-size: .92em }
th { border-bottom: 1px solid }
th, td { padding: .25em .7em; text-align: left; vertical-align: top }
tbody tr:nth-child(even) { background: #f6f6f6 }
.number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap }
"""


def render_page(title: str, sections: Sequence[str]) -> str:
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>{STYLE}</style>\n<h1>{escape(title)}</h1>\n"
        + "\n".join(sections)
        + "\n</html>\n"
    )


def render_table_section(title: str, table: Table, notes: Sequence[str] = ()) -> str:
    attributes = [' class="number"' if is_numeric else "" for is_numeric in table.numeric_columns]

    def render_row(cells: list[str], tag: str) -> str:
        pairs = zip(attributes, cells, strict=True)
        return f"<tr>{''.join(f'<{tag}{x}>{escape(cell)}</{tag}>' for x, cell in pairs)}</tr>\n"

    head = render_row(table.header, "th")
    body = "".join(render_row(cells, "td") for cells in table.format_rows())
    markup = f"<table><thead>{head}</thead><tbody>{body}</tbody></table>" if body else ""
    paragraphs = "".join(f"<p>{escape(note)}</p>" for note in notes)
    return f'<h2>{escape(title)}</h2>\n<div class="table">{markup}</div>{paragraphs}'


def render_figure_section(figure: RenderedFigure) -> str:
    data, title = base64.b64encode(figure.files["png"]).decode(), escape(figure.title)
    return (
        f'<h2>{title}</h2>\n<figure><img alt="{title}" style="zoom: 0.62" '
        f'src="data:image/png;base64,{data}">'
        f"<figcaption>{escape(figure.caption)}</figcaption></figure>"
    )
