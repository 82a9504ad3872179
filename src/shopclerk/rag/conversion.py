"""Turns a BERT or RoBERTa checkpoint into an int8 CTranslate2 model, without needing PyTorch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs
from ctranslate2.specs.common_spec import EmbeddingsMerge
from safetensors.numpy import load_file

WORDS = "embeddings.word_embeddings.weight"
POSITIONS = "embeddings.position_embeddings.weight"


def convert_bert(config_file: Path, weights_file: Path, target: Path) -> None:
    _save(json.loads(config_file.read_bytes()), load_file(weights_file), target)


def convert_roberta_classifier(
    config_file: Path, weights_file: Path, tokens: list[int], target: Path
) -> dict[str, Any]:
    """Keeps only those tokens, numbered by their place, and returns the weights of the head."""
    weights = {name.removeprefix("roberta."): w for name, w in load_file(weights_file).items()}
    weights[WORDS] = weights[WORDS][tokens]
    weights[POSITIONS] = weights[POSITIONS][2:]  # RoBERTa counts positions from 2.
    _save(json.loads(config_file.read_bytes()), weights, target)
    head = "classifier."
    return {name.removeprefix(head): w for name, w in weights.items() if name.startswith(head)}


def _save(config: dict[str, Any], weights: dict[str, Any], target: Path) -> None:
    def fill_norm(norm: Any, name: str) -> None:
        norm.gamma, norm.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def fill_linear(linear: Any, *names: str) -> None:
        linear.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        linear.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights[WORDS]
    encoder.embeddings[1].weight = weights["embeddings.token_type_embeddings.weight"]
    encoder.position_encodings.encodings = weights[POSITIONS]
    fill_norm(encoder.layernorm_embedding, "embeddings.LayerNorm")
    for number, layer in enumerate(encoder.layer):
        name = f"encoder.layer.{number}"
        projections = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        fill_linear(layer.self_attention.linear[0], *projections)
        fill_linear(layer.self_attention.linear[1], f"{name}.attention.output.dense")
        fill_norm(layer.self_attention.layer_norm, f"{name}.attention.output.LayerNorm")
        fill_linear(layer.ffn.linear_0, f"{name}.intermediate.dense")
        fill_linear(layer.ffn.linear_1, f"{name}.output.dense")
        fill_norm(layer.ffn.layer_norm, f"{name}.output.LayerNorm")

    model = specs.TransformerEncoderModelSpec(encoder)
    model.config.layer_norm_epsilon = config["layer_norm_eps"]
    model.register_vocabulary([str(token) for token in range(len(weights[WORDS]))])
    model.config.unk_token = "0"
    model.validate()
    model.optimize(quantization="int8")
    model.save(str(target))
    # The encoder is fed token ids, and would keep a whole vocabulary in memory for nothing.
    (target / "vocabulary.json").write_text(json.dumps([model.config.unk_token]))
