"""The languages that tactful tells apart. Compiled code and weight tables use their positions."""

from tactful.errors import InputError

LANGUAGES = ("ar", "da", "en", "el", "tr", "other")
ARABIC, DANISH, ENGLISH, GREEK, TURKISH, OTHER = range(len(LANGUAGES))
UNKNOWN = -1

_NAMES = {"arabic": "ar", "danish": "da", "english": "en", "greek": "el", "turkish": "tr"}


def language_index(language: str | None) -> int:
    """The position of a language given as `da`, `da-DK` or `Danish`; UNKNOWN for None or `auto`."""
    name = "auto" if language is None else language.strip().lower().replace("_", "-").partition("-")[0]
    if name == "auto":
        return UNKNOWN
    code = _NAMES.get(name, name)
    if code not in LANGUAGES:
        raise InputError(f"unknown language {language!r}; choose from {', '.join(LANGUAGES)}")
    return LANGUAGES.index(code)


def language_code(index: int) -> str | None:
    return None if index == UNKNOWN else LANGUAGES[index]
