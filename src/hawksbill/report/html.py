"""The parts of a page. They are built as a tree, so users' text can never become markup."""

import base64
import hashlib
import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any
from xml.etree.ElementTree import Element, tostring

from hawksbill import __version__

STATIC: Traversable = files("hawksbill.report") / "static"
STYLES: tuple[str, ...] = ("vendor/leaflet.css", "figures.css")
SCRIPTS: tuple[str, ...] = ("vendor/leaflet.js", "element.js", "map.js", "chart.js")
"""What any page needs, in this order, to draw maps and charts."""

type Part = Element | str | None


def tag(name: str, /, *parts: Part, classes: str = "", **attributes: str) -> Element:
    element = Element(name, {key.replace("_", "-"): value for key, value in attributes.items()})
    if classes:
        element.set("class", classes)
    for part in parts:
        if isinstance(part, Element):
            element.append(part)
        elif part and len(element):
            element[-1].tail = (element[-1].tail or "") + part
        elif part:
            element.text = (element.text or "") + part
    return element


def section(title: str, lead: str, *parts: Part) -> Element:
    return tag("section", tag("h2", title), tag("p", lead), *parts)


def verdict(headline: str, *parts: Part, bad: bool = False) -> Element:
    return tag("div", tag("strong", headline), *parts, classes="verdict bad" if bad else "verdict")


def key_figures(figures: Mapping[str, str]) -> Element:
    cards = (tag("div", tag("dt", value), tag("dd", meaning)) for meaning, value in figures.items())
    return tag("dl", *cards, classes="figures")


def bullets(lines: Iterable[str]) -> Element:
    return tag("ul", *(tag("li", line) for line in lines))


def explained(title: str, note: str | None) -> Element:
    return tag("span", title, tag("small", note))


def table(
    headers: Sequence[str], rows: Iterable[Sequence[Part]], *, numbers: Collection[int] = ()
) -> Element:
    def row(name: str, cells: Sequence[Part]) -> Element:
        return tag(
            "tr", *(tag(name, cell, classes="number" * (i in numbers)) for i, cell in enumerate(cells))
        )

    body = tag("tbody", *(row("td", cells) for cells in rows))
    return tag("div", tag("table", tag("thead", row("th", headers)), body), classes="scroll")


def figure(kind: str, spec: Mapping[str, Any]) -> Element:
    """A "map" or a "chart", which report.js draws."""
    data = json.dumps(spec, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    return tag("figure", tag("script", data, type="application/json"), data_kind=kind)


def charts(specs: Iterable[Mapping[str, Any]]) -> Element:
    return tag("div", *(figure("chart", spec) for spec in specs), classes="charts")


def page(title: str, subject: str, *parts: Part) -> bytes:
    """One file that needs no other. Its policy lets only its own code run, and lets nothing be fetched."""
    style, script = _joined([*STYLES, "report.css"]), _joined([*SCRIPTS, "report.js"])
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", name="robots", content="noindex"),
        tag("title", f"Private: {title}"),
        tag("link", rel="icon", href="data:,"),
        tag("style", style),
    )
    warning = "This report can give away true locations. Do not publish it or send it with the data."
    footer = (
        f"Made by Hawksbill {__version__}. This page works offline and contacts nobody. Maps use Leaflet."
    )
    body = tag(
        "body",
        tag("p", tag("strong", "Private. "), warning, classes="private"),
        tag("main", tag("h1", title), tag("p", subject, classes="subject"), *parts, tag("footer", footer)),
        tag("script", script),
    )
    text = tostring(tag("html", head, body, lang="en"), encoding="unicode", method="html")
    return f"<!doctype html>\n{text}\n".encode(errors="replace")


def _joined(names: Iterable[str]) -> str:
    return "\n".join((STATIC / name).read_text(encoding="utf-8") for name in names)


def _digest(code: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"
