"""XML from strangers: no entities, and no deep nesting."""

import io
from xml.etree.ElementTree import Element, ParseError, indent, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from hawksbill.errors import InputError
from hawksbill.formats.tables.limits import MAX_NESTING


def parse_xml(name: str, data: bytes) -> Element:
    """The root element. `name` is what messages call the file."""
    depth = 0
    try:
        for event, element in iterparse(io.BytesIO(data.lstrip()), ("start", "end")):  # noqa: B007
            depth += 1 if event == "start" else -1
            if depth > MAX_NESTING:
                problem = f"nests more than {MAX_NESTING} levels deep. Export it again."
                break
        else:
            root: Element = element
            return root
    except DefusedXmlException:
        problem = "declares XML entities, which are not read. Remove its DOCTYPE."
    except ParseError as error:
        problem = f"is not well-formed XML at line {error.position[0]}. Mend it, or export it again."
    except LookupError, ValueError:
        problem = "is in an encoding that cannot be read. Save it as UTF-8."
    raise InputError(f"{name} {problem}")


def local_name(element: Element) -> str:
    """The tag without its namespace."""
    return element.tag.rpartition("}")[2]


def xml_bytes(root: Element) -> bytes:
    indent(root)
    data: bytes = tostring(root, encoding="UTF-8", xml_declaration=True)
    return data + b"\n"
