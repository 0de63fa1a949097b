"""Download SmolLM2-135M-Instruct and write it as a GGUF file for llama.cpp.

llama.cpp's own converter is in none of its packages, and needs PyTorch.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches NumPy the weights' type, bfloat16)
import numpy as np
from huggingface_hub import snapshot_download
from numpy.typing import NDArray
from safetensors.numpy import load_file

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUANTIZATION = gguf.GGMLQuantizationType.Q8_0

Config = dict[str, Any]
Tensor = NDArray[np.float32]


def add_architecture(writer: gguf.GGUFWriter, config: Config) -> None:
    writer.add_name(REPOSITORY)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [
            gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL
            for token in tokens
        ]
    )
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def interleave(weights: Tensor, heads: int) -> Tensor:
    """Put each rotated pair of rows side by side, as llama.cpp expects.

    Transformers keeps the two half a head apart.
    """
    halves = weights.reshape(heads, 2, -1, weights.shape[1])
    return halves.swapaxes(1, 2).reshape(weights.shape)


def add_tensors(writer: gguf.GGUFWriter, folder: Path, config: Config) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for source, stored in load_file(folder / "model.safetensors").items():
        name = names[source.removesuffix(".weight")] + ".weight"
        weights = stored.astype(np.float32)
        if ".attn_q." in name:
            weights = interleave(weights, config["num_attention_heads"])
        elif ".attn_k." in name:
            weights = interleave(weights, config["num_key_value_heads"])
        if weights.ndim == 1:
            writer.add_tensor(name, weights)
        else:
            quantized = gguf.quantize(weights, QUANTIZATION)
            writer.add_tensor(name, quantized, raw_dtype=QUANTIZATION)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the GGUF file to write")
    output = parser.parse_args().output

    wanted = ["*.json", "model.safetensors"]
    folder = Path(snapshot_download(REPOSITORY, allow_patterns=wanted))
    config = json.loads((folder / "config.json").read_bytes())

    writer = gguf.GGUFWriter(output, "llama")
    add_architecture(writer, config)
    add_tokenizer(writer, folder)
    add_tensors(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main()
