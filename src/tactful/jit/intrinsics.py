"""Two processor instructions that Numba has no public name for."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from tactful.jit import VECTOR


@intrinsic  # type: ignore[untyped-decorator]
def lowest_bit(typing_context: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return types.int64(types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def copy_vector(typing_context: Any, target: Any, target_start: Any, source: Any, source_start: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def address(position: int) -> Any:
            array = context.make_array(signature.args[position])(context, builder, arguments[position])
            return builder.gep(array.data, [arguments[position + 1]])

        count = context.get_constant(types.intp, VECTOR)
        cgutils.raw_memcpy(builder, address(0), address(2), count, target.dtype.bitwidth // 8)
        return context.get_dummy_value()

    return types.none(target, types.intp, source, types.intp), generate
