"""The loops of numba's `vectorize` and `guvectorize`, around a function that is not compiled."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numba.core.sigutils import normalize_signature
from numba.np.numpy_support import as_dtype
from numba.np.ufunc.sigparse import parse_signature


def elementwise(function: Callable[..., Any], signatures: Sequence[Any], *args: Any, **options: Any) -> Any:
    inputs = args[: function.__code__.co_argcount]
    declared, returned = _loop_for(signatures, inputs)
    dtypes = [as_dtype(kind) for kind in declared] or [np.asarray(x).dtype for x in inputs]

    def element(*values: Any) -> Any:
        return function(*(dtype.type(value) for dtype, value in zip(dtypes, values, strict=True)))

    result: Any = np.frompyfunc(element, len(inputs), 1)(*args, **{"casting": "unsafe", **options})
    if len(args) > len(inputs) or "out" in options:
        return result
    dtype = as_dtype(returned) if returned else np.array(np.asarray(result).tolist()).dtype
    return result.astype(dtype) if np.ndim(result) else dtype.type(result)


def generalised(function: Callable[..., Any], layout: str, signatures: Sequence[Any], *args: Any, out: Any = ()) -> Any:
    """`layout` is NumPy's, such as "(n),()->(n)". The function writes into its last arguments."""
    cores, output_cores = parse_signature(layout)
    inputs, outputs = args[: len(cores)], [*args[len(cores) :], *(out if isinstance(out, tuple) else [out])]
    declared, _ = _loop_for(signatures, inputs)
    dtypes = [_dtype(kind) for kind in declared] or [None] * len(inputs)
    arrays = [np.asarray(x, dtype) for x, dtype in zip(inputs, dtypes, strict=False)]
    sizes: dict[str, int] = {}
    loops = []
    for array, core in zip([*arrays, *outputs], [*cores, *output_cores], strict=False):
        loops.append(array.shape[: array.ndim - len(core)])
        sizes.update(zip(core, array.shape[len(loops[-1]) :], strict=True))
    loop = np.broadcast_shapes(*loops)
    shapes = [(*loop, *(sizes[name] for name in core)) for core in (*cores, *output_cores)]
    arrays = [np.broadcast_to(array, shape) for array, shape in zip(arrays, shapes, strict=False)]
    outputs = outputs or [np.empty(*pair) for pair in list(zip(shapes, dtypes, strict=True))[len(cores) :]]
    # A scalar output, and a scalar input that is declared as an array, are passed as an array of one.
    is_array = [hasattr(kind, "ndim") for kind in declared] or [False] * len(arrays) + [True] * len(outputs)
    operands = [
        array[..., None] if wrap and array.ndim == len(loop) else array
        for array, wrap in zip([*arrays, *outputs], is_array, strict=True)
    ]
    for index in np.ndindex(loop):
        function(*(operand[index] for operand in operands))
    return outputs[0][()] if len(outputs) == 1 else tuple(output[()] for output in outputs)


def _dtype(kind: Any) -> Any:
    return as_dtype(getattr(kind, "dtype", kind))


def _loop_for(signatures: Sequence[Any], inputs: Sequence[Any]) -> tuple[Sequence[Any], Any]:
    """The argument and return types of the first signature that holds the inputs, as NumPy chooses."""
    given = [x if type(x) in (int, float, complex) else np.asarray(x).dtype for x in inputs]
    for declared, returned in map(normalize_signature, signatures):
        if all(np.result_type(x, _dtype(kind)) == _dtype(kind) for x, kind in zip(given, declared, strict=False)):
            return declared, returned
    if signatures:
        raise TypeError("The ufunc has no signature for the types of these inputs.")
    return (), None
