"""Make a file of real sentence embeddings, for `benchmarks.large everyday --embeddings OUT.npy` and for the app.

    apt-cache dumpavail | sed -n 's/^Description: //p' > texts.txt
    uv run python -m benchmarks.embed_texts texts.txt OUT

It embeds a seeded sample of the distinct lines with all-MiniLM-L6-v2, which it downloads, and writes OUT.npy (the
vectors) and OUT.parquet (the texts beside them).
"""

import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from explorer_core.data.texts.sentence_model import SentenceModel, fetching
from explorer_core.runtime.progress import finish_reporting

MODEL = "Xenova/all-MiniLM-L6-v2"  # the ONNX copy of sentence-transformers/all-MiniLM-L6-v2
TEXTS = 20_000


if __name__ == "__main__":
    source, out = sys.argv[1:]
    lines = sorted(set(Path(source).read_text(encoding="utf-8").splitlines()))
    sample = [lines[i] for i in np.random.default_rng(0).permutation(len(lines))[:TEXTS]]
    finish_reporting(fetching(MODEL))
    embedded = finish_reporting(SentenceModel.named(MODEL).encoding(sample)).astype(np.float32)
    np.save(f"{out}.npy", embedded)
    parquet.write_table(pa.table({"text": sample, "vector": list(embedded)}), f"{out}.parquet")
