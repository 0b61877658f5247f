"""`unitary/toxic-bert`, run as Detoxify runs it: float32 torch. It is given batches of 32 of like length."""

import numpy as np
import torch
import transformers

NAME, BATCH = "unitary/toxic-bert", 32


class ToxicBert:
    def __init__(self):
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(NAME)
        self._model = transformers.AutoModelForSequenceClassification.from_pretrained(NAME).eval()

    def __call__(self, texts):
        """Each text's toxicity."""
        order = np.argsort([len(ids) for ids in self._tokenizer(texts, truncation=True).input_ids])
        scores = np.empty(len(texts), np.float32)
        for rows in np.split(order, range(BATCH, len(order), BATCH)):
            inputs = self._tokenizer(
                [texts[row] for row in rows], return_tensors="pt", truncation=True, padding=True
            )
            with torch.inference_mode():
                scores[rows] = self._model(**inputs).logits[:, 0].sigmoid().numpy()
        return scores
