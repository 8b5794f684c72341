"""Granite 3.3 safetensors to GGUF: convert.py MODEL_DIR OUT.gguf

conda-forge's llama.cpp ships no converter, and the upstream one needs PyTorch.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
from template import chat_template

source, target = Path(sys.argv[1]), sys.argv[2]
config = json.loads((source / "config.json").read_bytes())
tokenizer = json.loads((source / "tokenizer.json").read_bytes())
layers = config["num_hidden_layers"]
heads, kv_heads = config["num_attention_heads"], config["num_key_value_heads"]

out = gguf.GGUFWriter(target, "granite")
out.add_file_type(gguf.LlamaFileType.MOSTLY_BF16)
out.add_block_count(layers)
out.add_context_length(config["max_position_embeddings"])
out.add_embedding_length(config["hidden_size"])
out.add_feed_forward_length(config["intermediate_size"])
out.add_head_count(heads)
out.add_head_count_kv(kv_heads)
out.add_layer_norm_rms_eps(config["rms_norm_eps"])
out.add_rope_freq_base(config["rope_theta"])
out.add_rope_dimension_count(config["hidden_size"] // heads)
out.add_attention_scale(config["attention_multiplier"])
out.add_embedding_scale(config["embedding_multiplier"])
out.add_residual_scale(config["residual_multiplier"])
out.add_logit_scale(config["logits_scaling"])

added = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
vocab, merges = tokenizer["model"]["vocab"] | added, tokenizer["model"]["merges"]
tokens = sorted(vocab, key=vocab.get)
out.add_tokenizer_model("gpt2")
out.add_tokenizer_pre("refact")
out.add_token_list(tokens)
out.add_token_types([gguf.TokenType.CONTROL if t in added else gguf.TokenType.NORMAL for t in tokens])
out.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in merges])
out.add_bos_token_id(config["bos_token_id"])
out.add_eos_token_id(config["eos_token_id"])
out.add_add_bos_token(False)

out.add_chat_template(chat_template(source))


def tensors(path):
    """A safetensors file is an 8-byte length, a JSON index of that length, then the raw tensors."""
    raw = np.memmap(path, dtype=np.uint8, mode="r")
    start = 8 + int.from_bytes(raw[:8].tobytes(), "little")
    index = json.loads(raw[8:start].tobytes())
    index.pop("__metadata__", None)
    for name, entry in index.items():
        if entry["dtype"] != "BF16":
            sys.exit(f"{name} is {entry['dtype']}, not BF16")
        begin, end = entry["data_offsets"]
        yield name, raw[start + begin : start + end].view(np.uint16).reshape(entry["shape"])


# The embeddings are tied: with no output tensor, llama.cpp reuses the input one.
names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.GRANITE, layers)
for name, data in (t for path in sorted(source.glob("*.safetensors")) for t in tensors(path)):
    if name.endswith(("q_proj.weight", "k_proj.weight")):
        # Transformers rotates the two halves of a head; llama.cpp rotates adjacent pairs.
        count = heads if "q_proj" in name else kv_heads
        data = data.reshape(count, 2, -1, data.shape[1]).swapaxes(1, 2).reshape(data.shape)
    name = names.get_name(name, try_suffixes=(".weight",))
    if data.ndim == 1:
        # Norms must be F32, of which BF16 is the upper half.
        out.add_tensor(name, (data.astype(np.uint32) << 16).view(np.float32))
    else:
        out.add_tensor(name, data, raw_dtype=gguf.GGMLQuantizationType.BF16)

out.write_header_to_file()
out.write_kv_data_to_file()
out.write_tensors_to_file()
out.close()
