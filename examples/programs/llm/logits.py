"""Prints, as JSON, the logits that `transformers` gives after a text's bytes. It wrote test/tiny-logits.json:

    node examples/programs/dist/llm-tiny.js --out tiny-llama
    python examples/programs/llm/logits.py tiny-llama "The squall came over the sea, and the sky went dark."
"""

import json
import sys

import torch
import transformers

folder, text = sys.argv[1:]
model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
ids = torch.tensor([list(text.encode())])
logits = [round(value, 5) for value in model(ids).logits[0, -1].tolist()]
greedy = model.generate(ids, do_sample=False, max_new_tokens=12)[0, ids.shape[1] :].tolist()
print(json.dumps({"transformers": transformers.__version__, "text": text, "logits": logits, "greedy": greedy}))
