"""Saves a random Llama with `transformers`, and compares Squall's logits and speed with that library's.

    python examples/programs/llm/compare.py FOLDER [--shape 1b|small] [--dtype bfloat16|float16|float32]

It needs PyTorch, `transformers` and a built checkout. Squall runs on its default device, or on SQUALL_DEVICE.
"""

import argparse
import json
import subprocess
import time
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, LlamaConfig

LLAMA_3_ROPE = dict(
    rope_type="llama3",
    rope_theta=500_000.0,
    factor=32.0,
    low_freq_factor=1.0,
    high_freq_factor=4.0,
    original_max_position_embeddings=8192,
)
SHAPES = {
    "1b": dict(vocab_size=128_256, hidden_size=2048, intermediate_size=8192, num_hidden_layers=16, num_attention_heads=32, num_key_value_heads=8),
    "small": dict(vocab_size=8192, hidden_size=512, intermediate_size=2048, num_hidden_layers=4, num_attention_heads=8, num_key_value_heads=2),
}
PROMPT_TOKENS, NEW_TOKENS = 16, 128

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("folder", type=Path)
parser.add_argument("--shape", choices=SHAPES, default="1b")
parser.add_argument("--dtype", choices=["bfloat16", "float16", "float32"], default="bfloat16")
args = parser.parse_args()
device = torch.device("cuda" if torch.cuda.is_available() else "cpu")


def best_seconds(work, runs):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        if device.type == "cuda":
            torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return min(times)


torch.manual_seed(1)
torch.set_grad_enabled(False)
config = LlamaConfig(
    **SHAPES[args.shape], max_position_embeddings=131_072, rms_norm_eps=1e-5, tie_word_embeddings=True, rope_parameters=LLAMA_3_ROPE
)
with device:
    model = AutoModelForCausalLM.from_config(config, dtype=getattr(torch, args.dtype)).eval()
for name, weight in model.named_parameters():
    if "norm" in name:
        weight.uniform_(0.5, 1.5)
model.save_pretrained(args.folder)
weights = model.num_parameters()
prompt = torch.randint(config.vocab_size, (1, PROMPT_TOKENS), device=device)


def generate():
    model.generate(prompt, do_sample=False, min_new_tokens=NEW_TOKENS, max_new_tokens=NEW_TOKENS, pad_token_id=0)


library_rate = NEW_TOKENS / best_seconds(generate, 2)
source = torch.ones(2**30, dtype=torch.uint8, device=device)
copy = torch.empty_like(source)
bandwidth = 2 * source.nbytes / best_seconds(lambda: copy.copy_(source), 5)
print(f"{torch.cuda.get_device_name() if device.type == 'cuda' else 'CPU'}: copies at {bandwidth / 1e9:.0f} GB/s, read and written")

own_logits = model(prompt).logits[0, -1].float().cpu()
# Squall computes in f32 whatever the weights are stored in.
expected = model.float()(prompt).logits[0, -1].cpu()
print(f"transformers: {library_rate:.1f} tokens a second; logits within {(own_logits - expected).abs().max():.2g} of its own in f32", flush=True)

program = Path(__file__).parent.parent / "dist/llm/measure.js"
for flags in [[], ["--int8"]]:
    is_int8 = "--int8" in flags
    command = ["node", program, "--model", args.folder, "--ids", json.dumps(prompt[0].tolist()), "--tokens", str(NEW_TOKENS), *flags]
    squall = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    rate, error = squall["tokensPerSecond"], (torch.tensor(squall["logits"]) - expected).abs().max()
    streamed = rate * weights * (1 if is_int8 else getattr(torch, args.dtype).itemsize)
    print(
        f"Squall on {squall['device']}, {' '.join([args.dtype, *flags])}: {rate:.1f} tokens a second, {rate / library_rate:.2f} times as many;"
        f" weights at {streamed / 1e9:.0f} GB/s, {streamed / bandwidth:.0%} of a copy's;"
        f" logits within {error:.2g}, where the largest is {expected.abs().max():.2g}; {squall['firstMs']:.0f} ms for the first token",
        flush=True,
    )
    assert is_int8 or error < 1e-3, "The logits differ"
