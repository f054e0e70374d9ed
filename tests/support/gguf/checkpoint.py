"""What the two converters share: reading a safetensors checkpoint, and writing a Q8_0 GGUF."""

import argparse
import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (importing it teaches numpy bfloat16)
import numpy as np
from safetensors import safe_open

Json = dict[str, Any]
Tensor = tuple[str, np.ndarray]

QUANTIZATION = gguf.GGMLQuantizationType.Q8_0
# llama.cpp adds these tables as they are, so they cannot be quantized.
ADDED_TABLES = ("position_embd", "token_types")


def read_json(path: Path) -> Json:
    return json.loads(path.read_bytes())


def read_tensors(folder: Path) -> Iterator[Tensor]:
    paths = sorted(folder.glob("*.safetensors"))
    if not paths:
        raise SystemExit(f"{folder} holds no .safetensors file.")
    for path in paths:
        with safe_open(path, framework="numpy") as shard:
            for name in shard.keys():  # noqa: SIM118  (it is not iterable)
                yield name, shard.get_tensor(name).astype(np.float32)


class Writer(gguf.GGUFWriter):
    """Starts with the shape that every architecture states. The file appears only once it is whole."""

    def __init__(self, output: Path, architecture: gguf.MODEL_ARCH, config: Json) -> None:
        output.parent.mkdir(parents=True, exist_ok=True)
        self.output = output
        self.partial = output.with_suffix(".partial")
        self.tensor_names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
        super().__init__(self.partial, gguf.MODEL_ARCH_NAMES[architecture], use_temp_file=True)
        self.add_context_length(config["max_position_embeddings"])
        self.add_embedding_length(config["hidden_size"])
        self.add_feed_forward_length(config["intermediate_size"])
        self.add_block_count(config["num_hidden_layers"])
        self.add_head_count(config["num_attention_heads"])

    def finish(self, tensors: Iterable[Tensor]) -> None:
        for source, weights in tensors:
            name = self.tensor_names.get_name(source, try_suffixes=(".weight", ".bias"))
            if name is None:
                raise SystemExit(f"llama.cpp has no place for the tensor {source}.")
            if weights.ndim == 1 or name.startswith(ADDED_TABLES):
                self.add_tensor(name, weights)
            else:
                self.add_tensor(name, gguf.quantize(weights, QUANTIZATION), raw_dtype=QUANTIZATION)
        self.write_header_to_file()
        self.write_kv_data_to_file()
        self.write_tensors_to_file()
        self.close()
        self.partial.replace(self.output)


def main(convert: Callable[[Path, Path], None], description: str | None) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    convert(arguments.folder, arguments.output)
