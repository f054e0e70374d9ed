"""Converts a Llama or SmolLM3 checkpoint from safetensors to a Q8_0 GGUF, for tests with a real model.

Usage: convert.py CHECKPOINT_FOLDER OUTPUT.gguf
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (importing it teaches numpy bfloat16)
import numpy as np
from safetensors import safe_open

Json = dict[str, Any]

ARCHITECTURES = {"llama": gguf.MODEL_ARCH.LLAMA, "smollm3": gguf.MODEL_ARCH.SMOLLM3}
# llama.cpp names each way of splitting text before BPE; these are keyed by the tokenizer's first step.
PRE_TOKENIZERS = {"Digits": "smollm", "Split": "llama-bpe"}
QUANTIZATION = gguf.GGMLQuantizationType.Q8_0


def add_shape(writer: gguf.GGUFWriter, config: Json) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: Json) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    tokens = [f"[PAD{index}]" for index in range(config["vocab_size"])]
    types = [gguf.TokenType.UNUSED] * len(tokens)
    for token, index in tokenizer["model"]["vocab"].items():
        tokens[index], types[index] = token, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        tokens[added["id"]] = added["content"]
        types[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    merges = tokenizer["model"]["merges"]

    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(PRE_TOKENIZERS[tokenizer["pre_tokenizer"]["pretokenizers"][0]["type"]])
    writer.add_token_list(tokens)
    writer.add_token_types(types)
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    # These models' own templates leave tool calls out of the history.
    template = Path(__file__).with_name("chat-template.jinja").read_text("utf-8")
    can_think = json.dumps("<think>" in tokens)
    writer.add_chat_template(f"{{%- set no_think = {can_think} -%}}{template}")


def read_tensors(folder: Path) -> Iterator[tuple[str, np.ndarray]]:
    for path in sorted(folder.glob("*.safetensors")):
        with safe_open(path, framework="numpy") as shard:
            for name in shard.keys():  # noqa: SIM118  (it is not iterable)
                yield name, shard.get_tensor(name).astype(np.float32)


def interleave_rotary_pairs(weights: np.ndarray, heads: int) -> np.ndarray:
    """Transformers keeps a rotary pair in the two halves of a head; llama.cpp keeps it side by side."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def convert(folder: Path, output: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    if config["model_type"] not in ARCHITECTURES or config.get("rope_scaling"):
        raise SystemExit(f"Only {' and '.join(ARCHITECTURES)} models without RoPE scaling can be converted.")
    if not any(folder.glob("*.safetensors")):
        raise SystemExit(f"{folder} holds no .safetensors file.")
    architecture = ARCHITECTURES[config["model_type"]]
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    rotary_heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}

    output.parent.mkdir(parents=True, exist_ok=True)
    partial = output.with_suffix(".partial")
    writer = gguf.GGUFWriter(partial, gguf.MODEL_ARCH_NAMES[architecture], use_temp_file=True)
    add_shape(writer, config)
    add_tokenizer(writer, folder, config)
    for source, weights in read_tensors(folder):
        name = names.get_name(source, try_suffixes=(".weight",))
        if name is None:
            raise SystemExit(f"llama.cpp has no place for the tensor {source}.")
        if heads := rotary_heads.get(source.split(".")[-2]):
            weights = interleave_rotary_pairs(weights, heads)
        if weights.ndim == 1:
            writer.add_tensor(name, weights)
        else:
            writer.add_tensor(name, gguf.quantize(weights, QUANTIZATION), raw_dtype=QUANTIZATION)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.replace(output)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    convert(arguments.folder, arguments.output)
