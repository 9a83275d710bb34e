"""Launches the kernels of numba_kernels.py."""

from functools import partial

import numpy as np

np.row_stack = np.vstack  # numba-cuda still refers to it, and NumPy has dropped it.

import numba  # noqa: E402
import numba_kernels  # noqa: E402
import torch  # noqa: E402
from direct import direct_ways  # noqa: E402
from numba import cuda  # noqa: E402
from serve import serve  # noqa: E402


def bind(name, grid, block, parameters):
    kernel = getattr(numba_kernels, name)[grid, block]
    values = [cuda.as_cuda_array(each) if torch.is_tensor(each) else each for each in parameters]

    def launch():
        kernel(*values)

    return launch


serve(f"Numba {numba.__version__} with a thread for each iteration, without fast math", partial(direct_ways, bind))
