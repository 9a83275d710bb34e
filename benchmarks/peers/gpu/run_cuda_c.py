"""Compiles kernels.cu with NVRTC, and launches its kernels."""

from functools import partial
from pathlib import Path

import cupy
import numpy as np
import torch
from direct import direct_ways
from serve import serve

MODULE = cupy.RawModule(code=Path(__file__).with_name("kernels.cu").read_text())


def bind(name, grid, block, parameters):
    kernel = MODULE.get_function(name)
    values = tuple(np.uint64(each.data_ptr()) if torch.is_tensor(each) else each for each in parameters)

    def launch(_kept_alive=parameters):
        kernel(grid, block, values)

    return launch


MODULE.compile()
major, minor = cupy.cuda.nvrtc.getVersion()
serve(
    f"CUDA C with a thread for each iteration, by NVRTC {major}.{minor} without fast math", partial(direct_ways, bind)
)
