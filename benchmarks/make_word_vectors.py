"""Makes the table of word vectors that search ships: python -m benchmarks.make_word_vectors

Each whole word in the vocabulary of all-MiniLM-L6-v2 is embedded by itself, as model2vec does. The
words of one stem share a row, and principal components shorten the rows.
"""

import json
from collections import defaultdict
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download

from crawler_project import settings
from crawler_project.embeddings.encoder import VOCABULARY, load_encoder
from crawler_project.language import words
from crawler_project.search import word_vectors

SIZE = 192
COMMON = 1  # the first components say only that a text is one word


def main():
    tokens = json.loads(Path(hf_hub_download(settings.EMBEDDINGS_MODEL, VOCABULARY)).read_bytes())
    known = [w for w in tokens["model"]["vocab"] if w.isascii() and w.isalpha() and len(w) > 1]
    vectors, rows = load_encoder("embeddings", vars(settings))(known), defaultdict(list)
    for word, vector in zip(known, vectors, strict=True):
        rows[words.stem(word)].append(vector)
    table = np.array([np.mean(each, axis=0) for each in rows.values()])
    table -= table.mean(axis=0)
    table = table @ np.linalg.svd(table, full_matrices=False)[2][COMMON : COMMON + SIZE].T
    table = np.round(127 * table / np.abs(table).max(axis=1, keepdims=True)).astype(np.int8)
    folder = Path(word_vectors.__file__).with_name("table")
    folder.mkdir(exist_ok=True)
    (folder / "stems.txt").write_text("\n".join(rows) + "\n")
    (folder / "vectors.int8").write_bytes(table.tobytes())


if __name__ == "__main__":
    main()
