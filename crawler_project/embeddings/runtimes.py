"""Runs a model's weights without PyTorch: ONNX as it is, and safetensors through CTranslate2."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from platformdirs import user_cache_path

from crawler_project.urls.filenames import short_hash

Runtime = Callable[[list[list[int]]], NDArray[Any]]  # token ids to their last states, padded


def onnx(weights: str, threads: int) -> Runtime:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it makes a device id as soon as it is imported
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # on Windows they take another way
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    model = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
    inputs = [entry.name for entry in model.get_inputs()]

    def run(rows: list[list[int]]) -> NDArray[Any]:
        ids = np.zeros((len(rows), max(map(len, rows))), dtype=np.int64)
        mask = np.zeros_like(ids)
        for i, row in enumerate(rows):
            ids[i, : len(row)], mask[i, : len(row)] = row, 1
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        return np.asarray(model.run(None, {name: feed[name] for name in inputs})[0])

    return run


def bert(weights: str, config: str, threads: int) -> Runtime:
    """The weights are packed to 8 bits once, and kept in the user's cache."""
    import ctranslate2

    about = os.stat(weights)
    identity = f"{os.path.realpath(weights)} {about.st_size} {about.st_mtime}"
    packed = user_cache_path("dowser") / "models" / short_hash(identity)
    with FileLock(packed.with_suffix(".lock")):
        if not packed.exists():
            with TemporaryDirectory(dir=packed.parent) as scratch:
                partial = Path(scratch, "model")
                partial.mkdir()
                _bert_spec(weights, json.loads(Path(config).read_bytes())).save(str(partial))
                partial.rename(packed)
    model = ctranslate2.Encoder(str(packed), compute_type="int8", intra_threads=threads)
    return lambda rows: np.array(model.forward_batch(rows).last_hidden_state)


def _bert_spec(weights: str, config: dict[str, Any]) -> Any:
    """CTranslate2's own converter does the same, but through PyTorch."""
    from ctranslate2.specs import common_spec, transformer_spec
    from safetensors.numpy import load_file

    if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
        raise ValueError("only a BERT model can be read from safetensors, so use its ONNX form")
    tensors = {name.removeprefix("bert."): value for name, value in load_file(weights).items()}

    def linear(spec: Any, *names: str) -> None:
        spec.weight, spec.bias = (
            np.concatenate([tensors[f"{name}.{part}"] for name in names])
            for part in ("weight", "bias")
        )

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = (tensors[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))

    encoder = transformer_spec.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=common_spec.Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = tensors["embeddings.word_embeddings.weight"]
    token_type = tensors["embeddings.token_type_embeddings.weight"][0]  # a text is one segment
    encoder.position_encodings.encodings = (
        tensors["embeddings.position_embeddings.weight"] + token_type
    )
    norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        name, attention = f"encoder.layer.{number}", layer.self_attention
        linear(
            attention.linear[0], *(f"{name}.attention.self.{p}" for p in ("query", "key", "value"))
        )
        linear(attention.linear[1], f"{name}.attention.output.dense")
        norm(attention.layer_norm, f"{name}.attention.output")
        linear(layer.ffn.linear_0, f"{name}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{name}.output.dense")
        norm(layer.ffn.layer_norm, f"{name}.output")
    spec = transformer_spec.TransformerEncoderModelSpec(encoder)
    spec.register_vocabulary(list(map(str, range(len(encoder.embeddings[0].weight)))))
    spec.config.unk_token, spec.config.layer_norm_epsilon = "0", config["layer_norm_eps"]
    spec.validate()
    spec.optimize("int8")
    return spec
