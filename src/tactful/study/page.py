"""One HTML page that needs no other file and runs no script. Whatever is not `Html` is shown as text."""

import html
from collections.abc import Iterable, Sequence

from tactful.terminal import CONTROLS

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; background: white }
body { max-width: 68rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.6rem; overflow-wrap: anywhere }
h2 { font-size: 1.25rem; margin-top: 2.5rem; border-bottom: 1px solid #d5dae1 }
.table { overflow-x: auto; margin: 1rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .7rem; border-bottom: 1px solid #e4e8ed; text-align: start; vertical-align: top }
img { max-width: 100%; vertical-align: top }
mark { background: #ffd9a8 }
.post { white-space: pre-wrap; overflow-wrap: anywhere; min-width: 16rem }
summary { cursor: pointer; font-weight: 600; margin-top: .8rem }
"""
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


class Html(str):
    pass


def as_html(*parts: object) -> Html:
    return Html("".join(part if isinstance(part, Html) else _escaped(str(part)) for part in parts))


def _escaped(text: str) -> str:
    return html.escape(CONTROLS.sub("\ufffd", text))


def tag(name: str, *parts: object, **attributes: str) -> Html:
    pairs = "".join(f' {key.rstrip("_")}="{_escaped(value)}"' for key, value in attributes.items())
    return Html(f"<{name}{pairs}>" if name == "img" else f"<{name}{pairs}>{as_html(*parts)}</{name}>")


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> Html:
    head = tag("thead", tag("tr", *(tag("th", cell) for cell in header)))
    body = tag("tbody", *(as_html(tag("tr", *(tag("td", cell) for cell in row)), "\n") for row in rows))
    return tag("div", tag("table", head, body), class_="table")


def page(title: str, *parts: Html) -> bytes:
    head = Html(
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}"><style>{_STYLE}</style>'
    )
    body = tag("body", tag("h1", title), *(as_html(part, "\n") for part in parts))
    document = tag("html", tag("head", head, tag("title", title)), body, lang="en")
    return f"<!doctype html>\n{document}\n".encode(errors="replace")
