"""Turns texts into unit vectors, as the mean of a sentence model's last layer."""

import hashlib
import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from crawler_project.embeddings import SETTINGS, runtimes
from crawler_project.errors import DowserError, MissingExtraError

Vector = NDArray[np.float32]

ONNX, SAFETENSORS = "onnx/model_quantized.onnx", "model.safetensors"
VOCABULARY, CONFIG = "tokenizer.json", "config.json"
MAX_TOKENS, BATCH = 128, 16
_UNRELATED = (
    "piano",
    "The bus to the airport leaves every hour.",
    "how to sew on a button",
    "Copper conducts heat better than steel does.",
    "The court will hear the appeal in spring.",
)
_NEEDS = {"embeddings": "onnxruntime", "multilingual": "ctranslate2"}


class Encoder:
    def __init__(self, kind: str, weights: str, run: runtimes.Runtime, vocabulary: str) -> None:
        from tokenizers import Tokenizer

        self.kind, self._weights, self._run = kind, weights, run
        self._tokenizer = Tokenizer.from_file(vocabulary).compile()
        self.size = self(["a"]).shape[1]

    def __call__(self, texts: Sequence[str]) -> Vector:
        """This gives a vector for the start of each text."""
        return self._embed_all([self._windows(text[: 12 * MAX_TOKENS])[0] for text in texts])

    def in_windows(self, texts: Sequence[str]) -> tuple[list[int], Vector]:
        """This gives a vector for each stretch of each text, and the text that each is of."""
        windows = [(n, row) for n, text in enumerate(texts) for row in self._windows(text)]
        return [n for n, _ in windows], self._embed_all([row for _, row in windows])

    @cached_property
    def fingerprint(self) -> str:
        """Vectors that other weights have made are of no use, whatever the model is called."""
        with open(self._weights, "rb") as file:
            return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()

    @cached_property
    def unrelated(self) -> float:
        """This is the cosine of two texts that have nothing in common. Models differ much in it."""
        vectors = self(_UNRELATED)
        return float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean())

    def _windows(self, text: str) -> list[list[int]]:
        """The last may overlap the one before. Each has the model's opening and closing token."""
        whole = text.encode(errors="replace").decode()
        (encoded,) = self._tokenizer.encode_batch([whole], padding=None, truncation=None)
        opening, *ids, closing = encoded.ids
        size = MAX_TOKENS - 2
        starts = [*range(0, len(ids) - size, size), max(0, len(ids) - size)]
        return [[opening, *ids[start : start + size], closing] for start in starts]

    def _embed_all(self, rows: list[list[int]]) -> Vector:
        order = sorted(range(len(rows)), key=lambda i: len(rows[i]))  # so that little is padding
        batches = (order[i : i + BATCH] for i in range(0, len(order), BATCH))
        vectors = np.concatenate([self._embed([rows[i] for i in batch]) for batch in batches])
        return vectors[np.argsort(order)]

    def _embed(self, rows: list[list[int]]) -> Vector:
        states = zip(self._run(rows), rows, strict=True)
        total = np.array([state[: len(row)].sum(axis=0) for state, row in states], np.float32)
        unit: Vector = total / np.linalg.norm(total, axis=1, keepdims=True)
        return unit


def load_encoder(kind: str, settings: Mapping[str, Any], threads: int = 1) -> Encoder:
    """`kind` is "embeddings" or "multilingual". Each reads either form of weights from a folder."""
    if not all(map(find_spec, (_NEEDS[kind], "tokenizers", "huggingface_hub", "usearch"))):
        raise MissingExtraError(f"model={kind}", kind)
    name = str(settings[SETTINGS[kind]])
    folder = Path(name).expanduser()
    weights = ONNX if kind == "embeddings" else SAFETENSORS
    find: Callable[[str], str] = partial(_download, name)
    if folder.is_dir():
        name, find = str(folder.resolve()), lambda part: str(folder / part)
        weights = next((w for w in (weights, ONNX, SAFETENSORS) if (folder / w).exists()), weights)
    elif name.startswith((".", "~")) or folder.is_absolute():
        raise DowserError(f"Cannot load the model {name}: there is no such folder.")
    try:
        if weights == ONNX:
            run = runtimes.onnx(find(ONNX), threads)
        else:
            run = runtimes.bert(find(SAFETENSORS), find(CONFIG), threads)
        return Encoder(kind, find(weights), run, find(VOCABULARY))
    except Exception as error:  # the hub, the runtime and the tokenizer each have their own
        raise _cannot_load(kind, name, weights, error) from None


def _cannot_load(kind: str, name: str, weights: str, error: Exception) -> DowserError:
    cause = (str(error) or type(error).__name__).splitlines()[0].rstrip(".")
    files = weights if weights == ONNX else f"{weights}, {CONFIG}"
    is_a_folder = Path(name).is_dir()
    source = "a model's page on huggingface.co" if is_a_folder else f"https://huggingface.co/{name}"
    return DowserError(
        f"Cannot load the model {name}: {cause}.\nWithout a network here, download {files} and "
        f"{VOCABULARY} from {source} into a folder, under those names, and add "
        f"-s {SETTINGS[kind]}=FOLDER"
    )


def _download(model: str, name: str) -> str:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # hf_xet, its downloader, heeds this too
    from huggingface_hub import hf_hub_download

    try:
        return hf_hub_download(model, name, local_files_only=True)
    except OSError:
        return hf_hub_download(model, name)
