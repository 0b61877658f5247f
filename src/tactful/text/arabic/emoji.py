"""Emoji and emoticons, as their Arabic names."""

import json
import re
from functools import cache
from pathlib import Path

from tactful.text.substitution import Substitution

#: Skin tones and the choice of a picture or a glyph change no emoji's meaning.
MODIFIERS = "\ufe0e\ufe0f\U0001f3fb-\U0001f3ff"
_JOINER = "\u200d"

_EMOTICONS = {
    "🙂": ":) :-) =) (: :] ^_^ ^^",
    "😃": ":D :-D =D",
    "😆": "xD XD",
    "😉": ";) ;-)",
    "🙁": ":( :-( =( ): :[",
    "😢": ":'( T_T",
    "😛": ":P :-P :p :-p",
    "😮": ":O :-O :o o_O O_o",
    "😕": ":/ :-/ :\\",
    "😐": ":| :-|",
    "😑": "-_-",
    "😘": ":* :-*",
    "😠": ">:( >_<",
    "😎": "B-)",
    "❤": "<3",
    "💔": "</3",
}
_PICTURE_OF = {face: picture for picture, faces in _EMOTICONS.items() for face in faces.split()}


@cache
def _names() -> dict[str, str]:
    names: dict[str, str] = json.loads(Path(__file__).with_name("emoji.json").read_bytes())
    return names


def _emoji_pattern() -> str:
    # A class of single characters beyond U+FFFF is searched one by one, so those are one range.
    narrow = "".join(sorted({key[0] for key in _names() if not key[0].isascii() and key[0] < "\U00010000"}))
    one = f"[{narrow}\U0001f000-\U0001faff][{MODIFIERS}\U000e0020-\U000e007f]*"
    return f"[\U0001f1e6-\U0001f1ff]{{2}}|[#*0-9]\ufe0f?\u20e3|{one}(?:{_JOINER}{one})*"


def _name(emoji: str) -> str:
    key = re.sub(f"[{MODIFIERS}]", "", emoji)
    parts = [key] if key in _names() else key.split(_JOINER)
    return f" {' '.join(_names().get(part, part) for part in parts)} "


def _emoticon_pattern() -> str:
    faces = sorted(_PICTURE_OF, key=len, reverse=True)
    # A face that opens with a bracket is, after a word, the end of an aside.
    return "|".join(
        (r"(?<!\S)" if face[0] in "()" else "(?<![A-Za-z0-9:/])") + re.escape(face) + r"(?![\w/])"
        for face in faces
    )


EMOJI = Substitution(_emoji_pattern, _name)
EMOTICONS = Substitution(_emoticon_pattern, lambda face: _name(_PICTURE_OF[face]))
