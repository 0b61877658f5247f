"""A JSON array of any size, as the JSON Lines of its elements."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from tactful.data.columns import TEXT, may_hold
from tactful.data.json_lines import parse_leniently
from tactful.data.lines import LONGEST_RECORD
from tactful.errors import InputError

# A post may start with a bracket too, as `[deleted]` does.
_ARRAY_OF_ROWS = re.compile(rb'\s*\[\s*(?:\{\s*["}]|"[^\n]*"\s*,|"[^\n]*"\s*\]\s*$|\]\s*$)')
_WRAPPER = re.compile(rb'\s*\{[ \r]*\n\s*"')
_SPACE = re.compile(r"[ \t\r\n]*")
_AFTER_ELEMENT = re.compile(r"[ \t\r\n]*([,\]])")
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)
_SPLITTER = msgspec.json.Decoder(list[msgspec.Raw])
_BETWEEN_OBJECTS = re.compile(r"\}[ \t\r\n]*,(?=[ \t\r\n]*\{)")
_TAIL, _CUTS_TRIED = 50_000, 4


def starts_json_document(start: bytes, kind: str | None, text_column: str | None) -> bool:
    """Whether a file is an array, or an object around one, and not an object on each line."""
    if kind == "txt":
        return False
    if _ARRAY_OF_ROWS.match(start) or _WRAPPER.match(start):
        return True
    if kind != "json":
        return False
    if b"\n" in start.strip():
        return start.lstrip().startswith(b"[")
    whole = parse_leniently(start)
    return bool(start.strip()) and not (isinstance(whole, dict) and may_hold(list(whole), TEXT, text_column))


def array_lines(name: str, blocks: Iterator[bytes]) -> Iterator[bytes]:
    text = ""
    while not text and (block := next(blocks, None)) is not None:
        text = block.decode().lstrip()
    if text.startswith("{"):
        text, blocks = _unwrapped(name, text, blocks), iter(())
    if not text.startswith("["):
        raise InputError(f"{name} is neither a JSON array nor JSON Lines")
    text, count, is_closed = text[1:], 0, False
    while not is_closed:
        elements, text, is_closed = _whole_elements(text)
        count += len(elements)
        yield "".join(map(_line, elements)).encode()
        if not is_closed:
            if len(text) > LONGEST_RECORD or (block := next(blocks, None)) is None:
                raise InputError(f"element {count + 1:,} of the array in {name} is cut short, or is not JSON")
            text += block.decode()
    if text.strip() or any(block.strip() for block in blocks):
        raise InputError(f"{name} goes on after its JSON array; save it as one array, or one object a line")


def _whole_elements(text: str) -> tuple[list[str], str, bool]:
    """Also returns what follows them, and whether the array has ended."""
    elements, done = _strict_objects(text)
    while True:
        start = _SPACE.match(text, done).end()  # type: ignore[union-attr]
        if text.startswith("]", start):
            return elements, text[start + 1 :], True
        try:
            end = _DECODER.raw_decode(text, start)[1]
        except ValueError, RecursionError:
            return elements, text[start:], False
        if not (after := _AFTER_ELEMENT.match(text, end)):
            return elements, text[start:], False
        elements.append(text[start:end])
        done = after.end() if after[1] == "," else after.start(1)


def _strict_objects(text: str) -> tuple[list[str], int]:
    """Nearly all the elements at once, and where the next starts, if they are objects in strict JSON."""
    # A cut inside an element leaves a bracket or a string open, and so is never accepted.
    for cut in list(_BETWEEN_OBJECTS.finditer(text, max(len(text) - _TAIL, 0)))[: -_CUTS_TRIED - 1 : -1]:
        with suppress(ValueError, RecursionError, msgspec.DecodeError):
            return [str(raw, "utf-8") for raw in _SPLITTER.decode(f"[{text[: cut.start() + 1]}]")], cut.end()
    return [], 0


def _line(element: str) -> str:
    if "\n" in element:
        element = " ".join(line.strip() for line in element.split("\n"))
    return f'{{"text":{element}}}\n' if element.startswith('"') or element == "null" else f"{element}\n"


def _unwrapped(name: str, text: str, blocks: Iterator[bytes]) -> str:
    """Chat exports and web APIs put their rows in an object, under a key such as `messages`."""
    content = bytearray(text.encode())
    for block in blocks:
        content += block
        if len(content) > LONGEST_RECORD:
            raise InputError(
                f"{name} is a JSON object of over {LONGEST_RECORD // 10**6} MB; save just its array"
            )
    if not isinstance(whole := parse_leniently(bytes(content)), dict):
        raise InputError(f"{name} is not one JSON value; save it as one array, or one object a line")
    arrays = [
        key for key, rows in whole.items() if rows and isinstance(rows, list) and isinstance(rows[0], dict)
    ]
    if any(isinstance(whole[key], str) for key in may_hold(list(whole), TEXT, None)) or not arrays:
        return json.dumps([whole], ensure_ascii=False)
    if len(arrays) > 1:
        raise InputError(
            f"{name} has several arrays of rows, {arrays[0]!r} and {arrays[1]!r}; save one alone"
        )
    return json.dumps(whole[arrays[0]], ensure_ascii=False)
