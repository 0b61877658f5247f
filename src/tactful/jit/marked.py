"""A function that waits to be compiled or interpreted."""

from typing import Any, Literal

Kind = Literal["kernel", "kernel_with_gil", "routine", "inlined", "intrinsic", "external"]


class Marked:
    def __init__(self, function: Any, kind: Kind) -> None:
        self.function, self.kind = function, kind

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)
