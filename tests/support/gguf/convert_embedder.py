"""Converts a BERT sentence-transformer with a SentencePiece vocabulary to a Q8_0 GGUF.

Usage: convert_embedder.py CHECKPOINT_FOLDER OUTPUT.gguf
"""

import base64
from pathlib import Path

import gguf
from checkpoint import Writer, main, read_json, read_tensors


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path, size: int) -> None:
    tokenizer = read_json(folder / "tokenizer.json")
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
    config = read_json(folder / "config.json")
    if config["model_type"] != "bert":
        raise SystemExit("Only BERT models can be converted.")
    writer = Writer(output, gguf.MODEL_ARCH.BERT, config)
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_token_type_count(config["type_vocab_size"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    add_tokenizer(writer, folder, config["vocab_size"])
    writer.finish(
        (name, weights)
        for name, weights in read_tensors(folder)
        if not name.startswith("pooler.") and not name.endswith("position_ids")
    )


if __name__ == "__main__":
    main(convert, __doc__)
