"""Checks and times a peer's kernels. PyTorch holds the memory and the events, and all use the default stream."""

import time
from functools import partial
from statistics import median

import torch

# About a millisecond, in which Python queues a kernel's launches.
DELAY_CYCLES = 2_000_000
MOST_CALLS = 3
LONGEST_SUMMARY = 600


class WrongResult(Exception):
    pass


def summary_of(error):
    return f"{type(error).__name__}: {' '.join(str(error).split())[:LONGEST_SUMMARY]}"


def repeat(run, budget_ms, most_runs):
    results, start = [], time.perf_counter()
    while not results or (len(results) < most_runs and (time.perf_counter() - start) * 1e3 < budget_ms):
        results.append(run())
    return results


def kernel_ms(call):
    """The device is kept busy while the call is queued, so that its time holds none of Python's."""
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    torch.cuda._sleep(DELAY_CYCLES)
    start.record()
    call()
    end.record()
    end.synchronize()
    return start.elapsed_time(end)


def copy_bytes_per_ms():
    source = torch.rand(2**28, device="cuda")
    copy = partial(torch.empty_like(source).copy_, source)
    return 2 * source.nbytes / median(kernel_ms(copy) for _ in range(21))


def read(described, file):
    """The memory is pinned, as Squall pins an array that it copies more than once."""
    array = torch.empty(described["shape"], dtype=getattr(torch, described["type"]), pin_memory=True)
    with open(file, "rb") as stream:
        if stream.readinto(array.numpy()) != array.nbytes:
            raise OSError(f"{file} has fewer than {array.nbytes} bytes")
    return array


def compare(what, actual, expected, floor, tolerance):
    """The rule of `findStrays` in src/suite/reference.ts. NaN is near nothing."""
    actual, expected = actual.double().flatten(), expected.double().flatten()
    if actual.shape != expected.shape:
        raise WrongResult(f"{what} has {len(actual)} elements, not {len(expected)}")
    strays = ~((actual - expected).abs() <= floor + tolerance.get("relative", 0) * expected.abs())
    count = int(strays.count_nonzero())
    if count > tolerance.get("strays", 0) * len(expected):
        at = int(strays.nonzero()[0])
        example = f"{at}: {actual[at].item()} for {expected[at].item()}"
        raise WrongResult(f"{what}: {count} of {len(expected)} differ, as at {example}")


class Trial:
    """A stored problem, on the host and on the device.

    A way takes the arguments, with arrays as tensors on the device, and gives the call to time. The call returns the
    kernel's only result, or None if its results are in the arguments.
    """

    def __init__(self, ways, problem):
        self.ways, self.problem = ways, problem
        described = problem["args"]
        self.host = {at: read(arg, arg["file"]) for at, arg in enumerate(described) if isinstance(arg, dict)}
        self.args = [self.host[at].cuda() if at in self.host else arg for at, arg in enumerate(described)]
        self.outputs = [output["position"] for output in problem["outputs"]]
        self.calls, self.failures = {}, []

    def check(self):
        """A way that fails is left out, unless all do."""
        expectations = list(self.expectations())
        for name, way in self.ways.items():
            try:
                self.upload(self.outputs)
                call = way(*self.args)
                for actual, (what, expected, floor) in zip(self.results_of(call), expectations, strict=True):
                    compare(what, actual, expected, floor, self.problem["tolerance"])
                self.calls[name] = call
            except Exception as error:
                if len(self.failures) == len(self.ways) - 1:
                    raise
                self.failures.append(f"{name} failed: {summary_of(error)}")
        torch.cuda.synchronize()

    def time(self, budget_ms, most_runs):
        times = {name: repeat(partial(kernel_ms, call), budget_ms, most_runs) for name, call in self.calls.items()}
        medians = {name: median(runs) for name, runs in times.items()}
        fastest = min(medians, key=medians.get)
        total_ms = min(repeat(partial(self.total_ms, self.calls[fastest]), budget_ms, MOST_CALLS))
        timing = {"kernelMs": medians[fastest], "totalMs": total_ms, "runs": len(times[fastest]), "candidates": medians}
        return timing | ({"note": "; ".join(self.failures)} if self.failures else {})

    def expectations(self):
        if value := self.problem["value"]:
            yield "return value", torch.tensor(value["expected"], dtype=torch.float64).cuda(), value["floor"]
        for output in self.problem["outputs"]:
            at = output["position"]
            yield f"argument {at}", read(self.problem["args"][at], output["file"]).cuda(), output["floor"]

    def upload(self, positions):
        for at in positions:
            self.args[at].copy_(self.host[at], non_blocking=True)

    def results_of(self, call):
        result = call()
        if result is None:
            return [self.args[at] for at in self.outputs]
        return [result if torch.is_tensor(result) else torch.from_dlpack(result)]

    def total_ms(self, call):
        start = time.perf_counter()
        self.upload(at for at in self.host if at not in self.outputs or at in self.problem["updated"])
        results = self.results_of(call)
        if self.problem["value"]:
            results.pop(0).item()
        for at, result in zip(self.outputs, results, strict=True):
            self.host[at].copy_(result.reshape(self.host[at].shape), non_blocking=True)
        torch.cuda.synchronize()
        return (time.perf_counter() - start) * 1e3
