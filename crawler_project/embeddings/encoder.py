"""Fetches a sentence embedding model, and runs it with ONNX Runtime."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from crawler_project.errors import DowserError, MissingExtraError

try:
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer
except ImportError:
    raise MissingExtraError("model=embeddings", "embeddings") from None

logger = logging.getLogger(__name__)

EMBEDDINGS_MODEL = "Xenova/all-MiniLM-L6-v2"
WEIGHTS, VOCABULARY = "onnx/model_quantized.onnx", "tokenizer.json"
MAX_TOKENS, BATCH = 128, 32


class OnnxEncoder:
    def __init__(self, weights: str, vocabulary: str) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the batches are small, and idle threads spin
        self._model = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._inputs = [entry.name for entry in self._model.get_inputs()]
        self._tokenizer = Tokenizer.from_file(vocabulary).compile()

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One unit vector a text."""
        encoded = self._tokenizer.encode_batch(list(texts), padding=None, truncation=None)
        rows = [list(entry.ids)[:MAX_TOKENS] for entry in encoded]
        order = sorted(range(len(rows)), key=lambda i: len(rows[i]))  # so that little is padding
        batches = (order[i : i + BATCH] for i in range(0, len(order), BATCH))
        vectors = np.concatenate([self._embed([rows[i] for i in batch]) for batch in batches])
        return vectors[np.argsort(order)]

    def _embed(self, rows: list[list[int]]) -> NDArray[np.float32]:
        ids = np.zeros((len(rows), len(rows[-1])), dtype=np.int64)
        mask = np.zeros_like(ids)
        for i, row in enumerate(rows):
            ids[i, : len(row)], mask[i, : len(row)] = row, 1
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        states = self._model.run(None, {name: feed[name] for name in self._inputs})[0]
        total = (states * mask[:, :, None]).sum(axis=1).astype(np.float32)
        unit: NDArray[np.float32] = total / np.linalg.norm(total, axis=1, keepdims=True)
        return unit


def load_encoder(model: str, topic: str) -> OnnxEncoder:
    if model == EMBEDDINGS_MODEL and any(c.isalpha() and not c.isascii() for c in topic):
        logger.warning(
            "model=embeddings serves English only, and this topic seems to be in another "
            "language. model=words will probably do better."
        )
    try:
        return OnnxEncoder(_file(model, WEIGHTS), _file(model, VOCABULARY))
    except Exception as error:  # the hub, the runtime and the tokenizer each have their own
        cause = (str(error) or type(error).__name__).splitlines()[0]
        raise DowserError(
            f"Cannot load the embeddings model {model}: {cause}. Check the network, or point "
            f"EMBEDDINGS_MODEL at a folder with {WEIGHTS} and {VOCABULARY}."
        ) from None


def _file(model: str, name: str) -> str:
    if os.path.isdir(model):
        return str(Path(model, name))
    try:
        return hf_hub_download(model, name, local_files_only=True)
    except OSError:
        return hf_hub_download(model, name)
