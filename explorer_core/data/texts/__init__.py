"""From a column of texts to vectors: by parts of words, or by a sentence model."""
