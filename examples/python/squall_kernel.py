"""Runs a kernel that `squall compile --backend opencl` has exported, with PyOpenCL and no Node."""

import json
from pathlib import Path

import numpy as np
import pyopencl as cl

TYPES = {
    "i8": np.int8, "u8": np.uint8, "u8c": np.uint8, "i16": np.int16, "u16": np.uint16, "bool": np.uint32,
    "i32": np.int32, "u32": np.uint32, "i64": np.int64, "u64": np.uint64, "f32": np.float32, "f64": np.float64,
}


class Kernel:
    def __init__(self, path):
        self.manifest = manifest = json.loads(Path(path).read_text(encoding="utf-8-sig"))
        if [manifest.get(key) for key in ("format", "version", "backend")] != ["squall-kernel", 1, "opencl"]:
            raise ValueError(f"{path} is no manifest of version 1 for opencl")
        self.queue = cl.CommandQueue(cl.create_some_context(interactive=False))
        sources = [Path(path).with_name(module["file"]).read_text() for module in manifest["modules"]]
        self.programs = [cl.Program(self.queue.context, text).build(manifest["compilerFlags"]) for text in sources]

    def __call__(self, **args):
        """Takes NumPy arrays and numbers by name, updates the arrays in place, and gives the return value."""
        manifest = self.manifest
        self._check(args)
        hosts = {array["name"]: args[array["name"]] for array in manifest["arrays"]}
        hosts |= {part["name"]: np.zeros(part["bytes"], np.uint8) for part in manifest["scratch"]}
        buffers = {name: self._upload(host) for name, host in hosts.items()}

        def argument(arg):
            if "buffer" in arg:
                return buffers[arg["buffer"]]
            return TYPES[arg["type"]](args.get(arg.get("scalar"), arg["value"]))

        for launch in manifest["launches"]:
            kernel = cl.Kernel(self.programs[launch["module"]], launch["entry"])
            size = [count * each for count, each in zip(launch["groupCount"], launch["groupSize"])]
            kernel(self.queue, size, launch["groupSize"], *map(argument, launch["args"]))

        written = [array["name"] for array in manifest["arrays"] if array["access"] != "read"]
        for name in written + [report["buffer"] for report in manifest["reports"]]:
            cl.enqueue_copy(self.queue, hosts[name], buffers[name])
        results = [_read_report(report, hosts[report["buffer"]]) for report in manifest["reports"]]
        returned = tuple(results[-1][at] for at in manifest["returns"])
        return returned if len(returned) > 1 else next(iter(returned), None)

    def _check(self, args):
        unknown = args.keys() - {each["name"] for each in self.manifest["arrays"] + self.manifest["scalars"]}
        if unknown:
            raise ValueError(f"There is no argument {', '.join(unknown)}")
        for array in self.manifest["arrays"]:
            given = args.get(array["name"])
            if not isinstance(given, np.ndarray) or (given.dtype, given.size) != (TYPES[array["type"]], array["length"]):
                raise ValueError(f"{array['name']} must have {array['length']} {array['type']} elements")
        for scalar in self.manifest["scalars"]:
            if scalar["fixed"] and scalar["name"] in args and args[scalar["name"]] != float(scalar["value"]):
                raise ValueError(f"The kernel was compiled for {scalar['name']} = {scalar['value']} alone")

    def _upload(self, host):
        buffer = cl.Buffer(self.queue.context, cl.mem_flags.READ_WRITE, max(16, -(-host.nbytes // 16) * 16))
        if host.nbytes:
            cl.enqueue_copy(self.queue, buffer, host)
        return buffer


def _read_report(report, contents):
    def read(types):
        return np.frombuffer(contents, [("", TYPES[name]) for name in types], count=1)[0].item()

    number, *results = read(["u32", *report["results"]])
    if number == 0:
        return results
    fault = report["faults"][number - 1]
    values = read(["u32", *report["results"], *fault["types"]])[1 + len(results):]
    message = "".join(f"{text}{value}" for text, value in zip(fault["text"], [*values, ""]))
    raise RuntimeError(f"{fault['code']}: {message} ({fault.get('file')}:{fault.get('line')})")
