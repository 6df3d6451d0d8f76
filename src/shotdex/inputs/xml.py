"""Read an XML file into elements that remember their line."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from shotdex.inputs.text import mistake

_LINE = " line"  # no real attribute has a space in its name


def is_xml(text: str) -> bool:
    return re.match(r"\s*<[?!A-Za-z]", text) is not None


def parse_xml(text: str, path: Path) -> Element:
    """The root element, without namespace prefixes. No DTD or external entity is fetched."""
    builder = TreeBuilder()
    parser = expat.ParserCreate()
    document = text.lstrip()
    skipped = text.count("\n", 0, len(text) - len(document))

    def start(tag: str, attributes: dict[str, str]) -> None:
        attributes[_LINE] = str(parser.CurrentLineNumber + skipped)
        builder.start(tag.rpartition(":")[2], attributes)

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda tag: builder.end(tag.rpartition(":")[2])
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(document, True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise mistake(path, error.lineno + skipped, f"broken XML: {cause}") from None
    return builder.close()


def line_of(element: Element) -> int:
    return int(element.attrib[_LINE])


def attribute(element: Element, name: str, path: Path) -> str:
    """The value of an attribute that must be there."""
    if value := element.get(name, "").strip():
        return value
    raise mistake(path, line_of(element), f"<{element.tag}> has no {name}")
