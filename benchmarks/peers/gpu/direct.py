"""Launches kernels with a thread for each iteration of the parallel loops, as TornadoVM and Numba map them.

kernels.cu and numba_kernels.py have the same names and parameters, so one table serves both.
"""

import math
from functools import partial

import numpy as np
import torch
from serve import Unsupported

# By the number of loops. The innermost loop is x, so that neighbouring threads touch neighbouring elements.
BLOCKS = {1: (256,), 2: (32, 8), 3: (32, 8, 1)}


def product(a, b, c, m, n, k):
    return (n, m), []


def over_rows(*args):
    return args[-2:-1], []


def over_pixels(*args):
    return args[-2:], []


def over(position):
    return lambda *args: ((len(args[position]),), [len(args[position])])


# By kernel: from the suite's arguments to the extents of its threads, and the lengths that it takes after them.
THREADS = {
    "saxpy": over(1),
    "sum": over(0),
    "dot": over(0),
    "histogram": over(0),
    "addImage": lambda a, b, out, width, height: ((4 * width, height), []),
    "stencil": lambda cells, out, n: ((n - 2,) * 3, []),
    "convolvearray": lambda image, weights, out, width, height, taps: ((width, height), []),
    "convolveimage": lambda image, weights, out: (out.shape[::-1], [*out.shape[::-1], *weights.shape[::-1]]),
    "blurFilter": lambda planes, weights, out, width, height, taps: ((width, height, 3), []),
    "renderTrack": over_pixels,
    "mandelbrot": lambda counts, n, limit: ((n, n), []),
    "blackscholes": over(0),
    "montecarlo": over(0),
    "euler": lambda powers, found: ((len(powers),) * 2, [len(powers)]),
    "nbody": lambda bodies, velocities, moved, n, dt: ((n,), []),
    "dft": over(0),
    "matvec": over_rows,
    "spmv": over(4),
    "softmax": over_rows,
    "layernorm": over_rows,
    "transpose": lambda matrix, out, rows, columns: ((columns, rows), []),
    **dict.fromkeys(["sgemm", "dgemm", "hgemm", "sgemmTransposedA", "sgemmTransposedB"], product),
}

CHAIN = ["chainScale", "chainShift", "chainAbs", "chainSqrt", "chainMultiply"]
THREADS |= dict.fromkeys(CHAIN, over(0))


def as_parameter(argument):
    if torch.is_tensor(argument):
        return argument.view(-1)
    return np.int32(argument) if isinstance(argument, int) else np.float32(argument)


def launch_of(bind, kernel, *args):
    extents, lengths = THREADS[kernel](*args)
    block = BLOCKS[len(extents)]
    grid = tuple(math.ceil(extent / side) for extent, side in zip(extents, block, strict=True))
    return bind(kernel, grid, block, [as_parameter(argument) for argument in (*args, *lengths)])


def summing(bind, kernel, *args):
    """The blocks' totals meet in an f64, since half a million additions to one f32 would drift past the tolerance."""
    total = args[0].new_zeros(1, dtype=torch.float64)
    launch = launch_of(bind, kernel, *args, total)

    def call():
        total.zero_()
        launch()
        return total

    return call


def chain(bind, x):
    y = torch.empty_like(x)
    maps = [launch_of(bind, kernel, x, y) for kernel in CHAIN]
    add_up = summing(bind, "sum", y)

    def call():
        for launch in maps:
            launch()
        return add_up()

    return call


def direct_ways(bind, kernel):
    """`bind(kernel, grid, block, parameters)` gives a function that launches it, and returns None."""
    if kernel == "scan":
        raise Unsupported("each iteration needs the one before")
    if kernel == "chain":
        return {"direct": partial(chain, bind)}
    return {"direct": partial(summing if kernel in ("sum", "dot") else launch_of, bind, kernel)}
