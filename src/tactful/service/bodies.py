"""Reading a request's JSON, within limits."""

import asyncio
import re
from collections.abc import Callable

import msgspec

from tactful.service.refusals import RefusalError

MOST_BODY_BYTES, MOST_POSTS = 10_000_000, 1000
_QUICK_BYTES = 50_000
# JavaScript cuts a post inside an emoji, and leaves half of a surrogate pair.
_ESCAPE = re.compile(rb"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)
_SURROGATE = re.compile(rb"\\ud[89a-f]", re.IGNORECASE)


async def off_the_loop[T](parse: Callable[[bytes], T], body: bytes) -> T:
    """A large body is parsed in a thread, so that it holds up no other request."""
    return parse(body) if len(body) < _QUICK_BYTES else await asyncio.to_thread(parse, body)


def parser[T](kind: type[T]) -> Callable[[bytes], T]:
    """`kind` must have no field of any type, so that what it does not name takes no memory."""
    decoder = msgspec.json.Decoder(kind)

    def parse(body: bytes) -> T:
        try:
            if _SURROGATE.search(body):
                body = _ESCAPE.sub(lambda escape: escape[1] or rb"\ufffd", body)
            return decoder.decode(body)
        except RecursionError:
            raise RefusalError(400, "the JSON is nested too deep") from None
        except UnicodeError:
            raise RefusalError(400, "the body is not UTF-8") from None
        except msgspec.DecodeError as error:
            raise RefusalError(400, str(error)[:300]) from None

    return parse
