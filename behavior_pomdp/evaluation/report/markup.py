"""HTML and SVG as a tree. Every string in it is text, so no name can become markup."""

import base64
from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element

import cv2

from behavior_pomdp.arrays import Picture

Content = Element | str


def tag(kind: str, *children: Content, **attributes: str | float) -> Element:
    """An element. `class_` stands for `class`, and `aria_label` for `aria-label`."""
    element = Element(kind)
    for key, value in attributes.items():
        text = value if isinstance(value, str) else f"{value:.4g}"
        element.set(key.rstrip("_").replace("_", "-"), text)
    for child in children:
        if not isinstance(child, str):
            element.append(child)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + child
        else:
            element.text = (element.text or "") + child
    return element


def name(text: str) -> Element:
    """A user's word, set apart so that its direction of writing cannot spread to the sentence."""
    return tag("bdi", text)


def names(texts: Iterable[str]) -> Element:
    """Several, with commas between."""
    return tag("span", *[part for text in texts for part in (", ", name(text))][1:])


def table(heads: Sequence[Content], rows: Iterable[Sequence[Content]]) -> Element:
    """A table that scrolls sideways on a narrow screen. A cell may be a ready `td`."""

    def cell(content: Content) -> Element:
        return (
            content if isinstance(content, Element) and content.tag == "td" else tag("td", content)
        )

    head = tag("thead", tag("tr", *(tag("th", text, scope="col") for text in heads)))
    body = tag("tbody", *(tag("tr", *map(cell, row)) for row in rows))
    return tag("div", tag("table", head, body), class_="scroll")


def image(picture: Picture, description: str, codec: str = "png") -> Element:
    """A picture that is stored in the page itself."""
    data = base64.b64encode(cv2.imencode(f".{codec}", picture)[1].tobytes()).decode()
    return tag("img", src=f"data:image/{codec};base64,{data}", alt=description)
