"""A peer's side of the exchange that src/suite/gpu/protocol.ts describes."""

import json
import os
import sys

import torch
from trial import Trial, copy_bytes_per_ms, summary_of

REPLY_DESCRIPTOR = 3


class Unsupported(Exception):
    """The peer cannot express the kernel."""


def is_spoilt():
    try:
        torch.cuda.synchronize()
    except RuntimeError:
        return True
    return False


def serve(about, ways_of):
    """`ways_of(kernel)` gives a dictionary of ways to run it, as `Trial` takes."""
    card = torch.cuda.get_device_name()
    trial = None

    def answer(request):
        nonlocal trial
        match request["ask"]:
            case "about":
                return {"about": about, "card": card}
            case "check":
                trial = None  # The next one can then reuse its memory.
                trial = Trial(ways_of(request["problem"]["kernel"]), request["problem"])
                return trial.check()
            case "time":
                return trial.time(request["budgetMs"], request["mostRuns"])
            case "copy":
                return copy_bytes_per_ms()

    with os.fdopen(REPLY_DESCRIPTOR, "w") as replies:
        for line in sys.stdin:
            try:
                reply = {"result": answer(json.loads(line))}
            except Unsupported as error:
                reply = {"unsupported": str(error)}
            except Exception as error:
                reply = {"failed": summary_of(error), "spoilt": is_spoilt()}
            print(json.dumps(reply), file=replies, flush=True)
