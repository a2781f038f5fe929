"""Topics beside scikit-learn's usual recipe: their agreement with known intents, and the time for 100,000 texts.

It downloads the default sentence model. `--quick` does without that, and takes a tenth of the texts.
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

from benchmarks.common import DATA, header, row
from explorer_core import solve
from explorer_core.data.texts.sentence_model import DEFAULT_MODEL

QUICK = "--quick" in sys.argv
QUESTIONS = DATA.parent / "raw" / "bank_questions.csv"
K = 12


def ours(texts: pd.Series, k: Any = K, **options: Any) -> np.ndarray:
    """From the texts to named topics."""
    result = solve(texts.to_frame(), k, progress=False, **options)
    assert len(set(result.names)) == result.k
    return result.clusters.fillna(0).to_numpy(int)


def peer(texts: pd.Series) -> np.ndarray:
    counts = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), min_df=2, sublinear_tf=True).fit_transform(texts)
    vectors = normalize(TruncatedSVD(100, random_state=0).fit_transform(counts))
    return KMeans(K, n_init=10, random_state=0).fit_predict(vectors)


def many(questions: pd.DataFrame, n: int) -> pd.DataFrame:
    """Return n texts, nearly all different: each is the start of one question and the end of another of its intent."""
    rng = np.random.default_rng(0)
    words = {intent: [text.split() for text in own] for intent, own in questions.groupby("intent")["message"]}
    intents = rng.choice(questions["intent"], n)

    def spliced(own: list[list[str]]) -> str:
        first, second = (own[i] for i in rng.integers(len(own), size=2))
        return " ".join(first[: 1 + rng.integers(len(first) // 2, len(first))] + second[len(second) // 2 :])

    return pd.DataFrame({"message": [spliced(words[intent]) for intent in intents], "intent": intents})


def measure(name: str, data: pd.DataFrame, method: Callable[[pd.Series], np.ndarray]) -> None:
    start = time.process_time()
    labels = method(data["message"])
    seconds = time.process_time() - start
    index = adjusted_rand_score(data["intent"], labels)
    row(f"{len(data):,}", f"{data['message'].nunique():,}", name, labels.max(), f"{index:.2f}", f"{seconds:.1f}")


if __name__ == "__main__" and QUESTIONS.exists():
    bank = pd.read_csv(QUESTIONS)
    header("texts", "different", "method", "k", "ARI", "CPU, s")
    for table in (bank, many(bank, 10_000 if QUICK else 100_000)):
        measure("parts of words", table, ours)
        measure("the same, k = auto", table, lambda texts: ours(texts, "auto"))
        measure("scikit-learn", table, lambda texts: peer(texts) + 1)
    if not QUICK:
        measure(DEFAULT_MODEL, bank, lambda texts: ours(texts, text_model=DEFAULT_MODEL))
