"""Converts a BERT sentence-transformer with a SentencePiece vocabulary to a Q8_0 GGUF.

Usage: convert_embedder.py CHECKPOINT_FOLDER OUTPUT.gguf
"""

import argparse
import base64
import json
from pathlib import Path

import gguf
from convert import QUANTIZATION, read_tensors


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path, size: int) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    if tokenizer["model"]["type"] != "Unigram":
        raise SystemExit("Only a SentencePiece (Unigram) vocabulary can be converted.")
    vocabulary = tokenizer["model"]["vocab"]
    unused = range(len(vocabulary), size)
    tokens = [token for token, _ in vocabulary] + [f"[PAD{index}]" for index in unused]
    types = [gguf.TokenType.NORMAL] * len(vocabulary) + [gguf.TokenType.UNUSED] * len(unused)
    for added in tokenizer["added_tokens"]:
        types[added["id"]] = gguf.TokenType.CONTROL
    types[tokens.index("<unk>")] = gguf.TokenType.UNKNOWN

    writer.add_tokenizer_model("t5")
    writer.add_tokenizer_pre("default")
    writer.add_token_list(tokens)
    writer.add_token_types(types)
    writer.add_token_scores([score for _, score in vocabulary] + [0.0] * len(unused))
    writer.add_precompiled_charsmap(base64.b64decode(tokenizer["normalizer"]["precompiled_charsmap"]))
    writer.add_add_space_prefix(True)
    writer.add_remove_extra_whitespaces(True)
    writer.add_bos_token_id(tokens.index("<s>"))
    writer.add_eos_token_id(tokens.index("</s>"))
    writer.add_pad_token_id(tokens.index("<pad>"))
    writer.add_unk_token_id(tokens.index("<unk>"))
    writer.add_add_bos_token(True)
    writer.add_add_eos_token(True)


def convert(folder: Path, output: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    if config["model_type"] != "bert":
        raise SystemExit("Only BERT models can be converted.")
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, config["num_hidden_layers"])
    writer = gguf.GGUFWriter(output, "bert")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_token_type_count(config["type_vocab_size"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    add_tokenizer(writer, folder, config["vocab_size"])
    for source, weights in read_tensors(folder):
        if source.startswith("pooler.") or source.endswith("position_ids"):
            continue
        name = names.get_name(source, try_suffixes=(".weight", ".bias"))
        if name is None:
            raise SystemExit(f"llama.cpp has no place for the tensor {source}.")
        # These two tables are added as they are, so they cannot be quantized.
        if weights.ndim == 1 or name.startswith(("position_embd", "token_types")):
            writer.add_tensor(name, weights)
        else:
            writer.add_tensor(name, gguf.quantize(weights, QUANTIZATION), raw_dtype=QUANTIZATION)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    convert(arguments.folder, arguments.output)
