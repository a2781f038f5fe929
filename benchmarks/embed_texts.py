"""Make a file of real sentence embeddings, for `benchmarks.large everyday --embeddings OUT.npy` and for the app.

    apt-cache dumpavail | sed -n 's/^Description: //p' > texts.txt
    uv run --no-project --with 'onnxruntime,tokenizers<1,pyarrow' benchmarks/embed_texts.py texts.txt OUT

It embeds a seeded sample of the distinct lines with all-MiniLM-L6-v2, which it downloads, and writes OUT.npy (the
vectors) and OUT.parquet (the texts beside them).
"""

import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pyarrow as pa
from huggingface_hub import hf_hub_download
from pyarrow import parquet
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"  # the ONNX copy of sentence-transformers/all-MiniLM-L6-v2
TEXTS = 20_000
BATCH = 64


def embed(texts: list[str]) -> np.ndarray:
    """Each text's mean token vector, at length 1."""
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)
    encodings = [tokenizer.encode(text) for text in texts]
    tokens = [encoding.ids[: sum(encoding.attention_mask)] for encoding in encodings]
    lengths = np.array([len(ids) for ids in tokens])
    vectors = np.empty((len(texts), 384), dtype=np.float32)
    for length in np.unique(lengths):  # texts of one length need no padding
        rows = np.flatnonzero(lengths == length)
        for batch in np.split(rows, range(BATCH, len(rows), BATCH)):
            ids = np.array([tokens[row] for row in batch], dtype=np.int64)
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            vectors[batch] = session.run(None, inputs)[0].mean(axis=1)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


if __name__ == "__main__":
    source, out = sys.argv[1:]
    lines = sorted(set(Path(source).read_text(encoding="utf-8").splitlines()))
    sample = [lines[i] for i in np.random.default_rng(0).permutation(len(lines))[:TEXTS]]
    embedded = embed(sample)
    np.save(f"{out}.npy", embedded)
    parquet.write_table(pa.table({"text": sample, "vector": list(embedded)}), f"{out}.parquet")
