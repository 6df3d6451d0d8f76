"""Read an XML file into elements that remember their line."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from shotdex.inputs import limits
from shotdex.inputs.text import mistake

_LINE = " line"  # no real attribute has a space in its name


def is_xml(text: str) -> bool:
    return re.match(r"\s*<[?!A-Za-z]", text) is not None


def parse_xml(text: str, path: Path) -> Element:
    """The root element, without namespace prefixes. No DTD or external entity is fetched."""
    limits.XML.check(len(text), path)
    builder, depth = TreeBuilder(), 0
    parser = expat.ParserCreate()
    document = text.lstrip()
    skipped = text.count("\n", 0, len(text) - len(document))

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        line = parser.CurrentLineNumber + skipped
        if (depth := depth + 1) > limits.XML_DEPTH:
            raise mistake(path, line, f"elements nest past the limit of {limits.XML_DEPTH}")
        attributes[_LINE] = str(line)
        builder.start(tag.rpartition(":")[2], attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag.rpartition(":")[2])

    def refuse_entity(name: str, *_: object) -> None:
        problem = f"the XML declares the entity {name[:40]!r}; write its text out instead"
        raise mistake(path, parser.CurrentLineNumber + skipped, problem)

    # Entities and default attributes would let a small file expand without bound.
    parser.EntityDeclHandler, parser.specified_attributes = refuse_entity, True
    parser.StartElementHandler, parser.EndElementHandler = start, end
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
