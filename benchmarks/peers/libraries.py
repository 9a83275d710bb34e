"""PyTorch's side of src/libraries.ts. It answers one line of JSON with another."""

import json
import sys
import time
import warnings

import torch
import torch.nn.functional as F
from torch.nn.attention import SDPBackend, sdpa_kernel

warnings.filterwarnings("ignore", message="Sparse")

DEVICE = sys.argv[1]
PERIOD = 65521
TYPES = {
    "f32": torch.float32,
    "f64": torch.float64,
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "e4m3": torch.float8_e4m3fn,
}


def noise(kind, length, seed):
    i = torch.arange(PERIOD)
    period = (((i * i * (31 + 2 * seed) + 7919 * i) % PERIOD).double() / 32760 - 1).float()
    return period.to(DEVICE).repeat(length // PERIOD + 1)[:length].to(TYPES[kind])


def gemv(call, o, a, x):
    a = a.view(o["rows"], o["columns"])
    return lambda: torch.mv(a, x)


def gemm(call, o, a, b):
    torch.backends.cuda.matmul.allow_tf32 = o.get("tf32", False)
    a, b = (each.view(o["batch"], o["n"], o["n"]).squeeze(0) for each in (a, b))
    if a.dtype == TYPES["e4m3"]:
        one, b = torch.ones((), device=DEVICE), b.t()
        return lambda: torch._scaled_mm(a, b, one, one, out_dtype=torch.bfloat16)
    if "bias" in call:
        bias = noise(call["arrays"][2][0], call["bias"], 3)
        return lambda: torch._addmm_activation(bias, a, b, use_gelu=True)
    return lambda: torch.matmul(a, b)


def transform(call, o, x):
    name, shape = call["routine"], o["shape"]
    x = x.view(o["batch"], *shape) if name == "rfft" else torch.view_as_complex(x.view(o["batch"], *shape[:-1], -1, 2))
    if name == "irfft":
        x.imag[..., 0] = x.imag[..., -1] = 0
    function = getattr(torch.fft, name + "n")
    return lambda: function(x, dim=tuple(range(1, x.dim())))


def images(x, o, count, height, width):
    if o.get("layout") == "nhwc":
        return x.view(count, height, width, -1).permute(0, 3, 1, 2)
    return x.view(count, -1, height, width)


def conv2d(call, o, x, w):
    torch.backends.cudnn.allow_tf32 = False
    x, w = images(x, o, o["batch"], o["height"], o["width"]), images(w, o, o["filters"], o["window"], o["window"])
    order = (0, 2, 3, 1) if o.get("layout") == "nhwc" else (0, 1, 2, 3)
    return lambda: F.conv2d(x, w, padding=o["padding"]).permute(order)


def pool2d(call, o, x):
    x = images(x, o, o["batch"], o["height"], o["width"])
    return lambda: F.max_pool2d(x, o["window"])


def activation(call, o, x):
    return lambda: F.relu(x)


def softmax(call, o, x):
    x = x.view(o["rows"], o["columns"])
    return lambda: F.softmax(x, 1)


def attention(call, o, *arrays):
    q, k, v = (each.view(o["batch"], o["heads"], -1, o["headSize"]) for each in arrays)
    return lambda: F.scaled_dot_product_attention(q, k, v, is_causal=o.get("causal", False))


def sparse_product(call, o, values, dense):
    rows, per_row = call["sparse"]["rows"], call["sparse"]["perRow"]
    row, k = (torch.arange(count, dtype=torch.int32, device=DEVICE) for count in (rows + 1, per_row))
    columns = (row[:-1, None].clamp(max=rows - per_row**2) + k * k).flatten()
    a = torch.sparse_csr_tensor(row * per_row, columns, values, (rows, rows))
    dense = dense.view(rows, -1).squeeze(1)
    out = torch.zeros_like(dense)
    product = torch.addmm if "n" in o else torch.addmv
    return lambda: product(out, a, dense, beta=0, out=out)


MAKERS = {each.__name__: each for each in (gemv, gemm, conv2d, pool2d, activation, softmax, attention)}
MAKERS |= dict.fromkeys(("fft", "ifft", "rfft", "irfft"), transform) | dict.fromkeys(("spmv", "spmm"), sparse_product)


def prepare(call, indices):
    inputs = [noise(kind, length, seed) for seed, (kind, length) in enumerate(call["arrays"][:-1])]
    run = MAKERS[call["routine"]](call, call["options"], *inputs)
    output = run()
    flat = (torch.view_as_real(output) if output.is_complex() else output).flatten()
    return run, flat[indices].double().tolist()


def time_calls(run, repeats):
    start = time.perf_counter()
    for _ in range(repeats):
        run()
    if DEVICE == "cuda":
        torch.cuda.synchronize()
    return 1000 * (time.perf_counter() - start)


def serve():
    for line in sys.stdin:
        request = json.loads(line)
        try:
            if "call" in request:
                run, answer = prepare(request["call"], request["indices"])
            else:
                answer = time_calls(run, request["repeats"])
            print(json.dumps({"answer": answer}, allow_nan=False), flush=True)
        except Exception as error:
            print(json.dumps({"error": repr(error)}), flush=True)


with torch.no_grad(), sdpa_kernel(SDPBackend.CUDNN_ATTENTION if DEVICE == "cuda" else SDPBackend.MATH):
    serve()
