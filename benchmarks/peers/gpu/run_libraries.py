"""Every way in which cuBLAS, PyTorch and CuPy offer a kernel. The fastest that is right stands for them all."""

import cupy
import torch
from serve import Unsupported, serve
from torch.nn import functional

# These would give up accuracy that Squall keeps.
torch.backends.cuda.matmul.allow_tf32 = False
torch.backends.cudnn.allow_tf32 = False
torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False


def on_tensors(function):
    return lambda *args: lambda: function(*args)


def on_cupy(function):
    return lambda *args: on_tensors(function)(*(cupy.asarray(arg) if torch.is_tensor(arg) else arg for arg in args))


def product(left, right):
    def matrix(array, rows, columns, layout):
        return array.view(columns, rows).T if layout == "T" else array.view(rows, columns)

    def multiply(a, b, c, m, n, k):
        return torch.mm(matrix(a, m, k, left), matrix(b, k, n, right), out=c.view(m, n))

    return {"cuBLAS": on_tensors(multiply)}


def stencil(cells, out, n):
    out.view(n, n, n)[1:-1, 1:-1, 1:-1] = functional.avg_pool3d(cells.view(1, n, n, n), 3, stride=1)[0]


def convolve_array(image, weights, out, width, height, taps):
    return functional.conv2d(image.view(1, 1, height + taps - 1, -1), weights.view(1, 1, taps, taps))


def convolve_image(image, weights, out):
    return functional.conv2d(image[None, None], weights[None, None], padding=[side // 2 for side in weights.shape])


def spmv(starts, columns, values, x, y):
    return torch.mv(torch.sparse_csr_tensor(starts, columns, values, (len(y), len(x)), check_invariants=False), x)


# CuPy's optional parts are imported where they are used, so that a missing one costs only its own way.
def saxpy_by_axpy(alpha, x, y):
    from cupy import cublas

    cublas.axpy(alpha, x, y)


def convolve_by_ndimage(image, weights, out):
    from cupyx.scipy import ndimage

    ndimage.correlate(image, weights, out, mode="constant")


def transpose_by_geam(matrix, out, m, n):
    from cupy import cublas

    return cublas.geam("T", "N", 1, matrix.reshape(m, n), 0, out.reshape(n, m), out=out.reshape(n, m))


WAYS = {
    "saxpy": {
        "cuBLAS": on_cupy(saxpy_by_axpy),
        "PyTorch": on_tensors(lambda alpha, x, y: y.add_(x, alpha=alpha)),
    },
    "addImage": {
        "PyTorch": on_tensors(lambda a, b, out, width, height: torch.add(a, b, out=out)),
        "CuPy": on_cupy(lambda a, b, out, width, height: cupy.add(a, b, out=out)),
    },
    "stencil": {"PyTorch": on_tensors(stencil)},
    "convolvearray": {"PyTorch": on_tensors(convolve_array)},
    "convolveimage": {
        "PyTorch": on_tensors(convolve_image),
        "CuPy": on_cupy(convolve_by_ndimage),
    },
    "sum": {"PyTorch": on_tensors(torch.sum), "CuPy": on_cupy(cupy.sum)},
    "dot": {"cuBLAS": on_tensors(torch.dot), "CuPy": on_cupy(cupy.dot)},
    "histogram": {
        "PyTorch": on_tensors(lambda values, bins: torch.bincount(values, minlength=len(bins))),
        "CuPy's bincount": on_cupy(lambda values, bins: cupy.bincount(values, minlength=len(bins))),
        "CuPy's histogram": on_cupy(lambda values, bins: cupy.histogram(values, len(bins), (0, len(bins)))[0]),
    },
    "scan": {
        "PyTorch": on_tensors(lambda values, totals: torch.cumsum(values, 0, dtype=totals.dtype, out=totals)),
        "CuPy": on_cupy(lambda values, totals: cupy.cumsum(values, dtype=totals.dtype, out=totals)),
    },
    "chain": {"PyTorch eager": on_tensors(lambda x: ((x * 1.5 + 0.25).abs().sqrt() * x).sum())},
    "matvec": {"cuBLAS": on_tensors(lambda matrix, x, y, m, n: torch.mv(matrix.view(m, n), x, out=y))},
    "spmv": {"cuSPARSE": on_tensors(spmv)},
    "softmax": {"PyTorch": on_tensors(lambda x, out, m, n: torch.softmax(x.view(m, n), 1))},
    "layernorm": {
        "PyTorch": on_tensors(lambda x, gain, bias, out, m, n: functional.layer_norm(x.view(m, n), [n], gain, bias)),
    },
    "transpose": {
        "cuBLAS": on_cupy(transpose_by_geam),
        "PyTorch": on_tensors(lambda matrix, out, m, n: out.view(n, m).copy_(matrix.view(m, n).T)),
        "CuPy": on_cupy(lambda matrix, out, m, n: cupy.copyto(out.reshape(n, m), matrix.reshape(m, n).T)),
    },
    **dict.fromkeys(["sgemm", "dgemm", "hgemm"], product("N", "N")),
    "sgemmTransposedA": product("T", "N"),
    "sgemmTransposedB": product("N", "T"),
}


def ways_of(kernel):
    if kernel not in WAYS:
        raise Unsupported("no library routine does this work")
    return WAYS[kernel]


serve(f"PyTorch {torch.__version__} and CuPy {cupy.__version__}, with cuBLAS through them, and no TF32", ways_of)
