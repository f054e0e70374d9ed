"""Converts a Llama or SmolLM3 checkpoint from safetensors to a Q8_0 GGUF, for tests with a real model.

Usage: convert.py CHECKPOINT_FOLDER OUTPUT.gguf
"""

import json
from pathlib import Path

import gguf
from checkpoint import Json, Tensor, Writer, main, read_json, read_tensors

ARCHITECTURES = {"llama": gguf.MODEL_ARCH.LLAMA, "smollm3": gguf.MODEL_ARCH.SMOLLM3}
# llama.cpp names each way of splitting text before BPE; these are keyed by the tokenizer's first step.
PRE_TOKENIZERS = {"Digits": "smollm", "Split": "llama-bpe"}


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: Json) -> None:
    tokenizer = read_json(folder / "tokenizer.json")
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


def interleave_rotary_pairs(tensor: Tensor, config: Json) -> Tensor:
    """Transformers keeps a rotary pair in the two halves of a head; llama.cpp keeps it side by side."""
    name, weights = tensor
    rotary_heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    if heads := rotary_heads.get(name.split(".")[-2]):
        return name, weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
    return tensor


def convert(folder: Path, output: Path) -> None:
    config = read_json(folder / "config.json")
    if config["model_type"] not in ARCHITECTURES or config.get("rope_scaling"):
        raise SystemExit(f"Only {' and '.join(ARCHITECTURES)} models without RoPE scaling can be converted.")
    writer = Writer(output, ARCHITECTURES[config["model_type"]], config)
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    add_tokenizer(writer, folder, config)
    writer.finish(interleave_rotary_pairs(tensor, config) for tensor in read_tensors(folder))


if __name__ == "__main__":
    main(convert, __doc__)
