"""Fine-tune an encoder with tactful and with the stock `Trainer`, at Husain and Uzuner's settings.

Usage: python benchmarks/fine_tuning_speed.py DATA ENCODER ROWS [HELD_OUT_ROWS]

Both learn from the same ROWS of OLID's training tweets, for 2 epochs in batches of 16 at a rate of 2e-5,
with at most 128 tokens, and are measured on others of them. `Trainer` has its defaults and pads each batch to
its longest post. Times cover loading the encoder, tokenising and training.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import transformers
from msgspec.structs import replace

from tactful.data.corpora import load_corpus
from tactful.learn.encoder import fit_encoder
from tactful.learn.task import Task
from tactful.metrics import percent_with_interval, summarise
from tactful.recipes.learners import EncoderSettings


def with_trainer(settings, task):
    tokenizer = transformers.AutoTokenizer.from_pretrained(settings.model)

    def encoded(texts):
        return [tokenizer(text, truncation=True, max_length=settings.max_tokens) for text in texts]

    transformers.set_seed(task.seed)
    trainer = transformers.Trainer(
        transformers.AutoModelForSequenceClassification.from_pretrained(settings.model),
        transformers.TrainingArguments(
            task.shared,
            per_device_train_batch_size=settings.batch,
            num_train_epochs=settings.epochs,
            learning_rate=settings.rate,
            seed=task.seed,
            save_strategy="no",
            disable_tqdm=True,
        ),
        train_dataset=[
            {**row, "label": int(label)} for row, label in zip(encoded(task.texts), task.targets, strict=True)
        ],
        processing_class=tokenizer,
    )
    trainer.train()
    return lambda texts: trainer.predict(encoded(texts)).predictions


def with_tactful(settings, task):
    encoder = fit_encoder(settings, task)
    return lambda texts: encoder.probabilities(texts, None)


def with_int8(settings, task):
    return with_tactful(replace(settings, int8=True), task)


def main(data, encoder, rows, held_out_rows=0):
    posts = load_corpus(Path(data), "olid").sample(fraction=1, shuffle=True, seed=0)
    learnt, held_out = posts.head(int(rows)), posts.tail(int(held_out_rows))
    settings = EncoderSettings(encoder)
    transformers.AutoModel.from_pretrained(encoder)  # Neither pays for the first import and read.
    # tactful goes last, since it changes the process's allocator.
    for name, fit in (("Trainer", with_trainer), ("tactful", with_tactful), ("int8", with_int8)):
        with tempfile.TemporaryDirectory() as folder:
            targets, weights = learnt["offensive"].to_numpy(writable=True), np.ones(len(learnt), np.float32)
            task = Task(
                name,
                learnt["text"].to_list(),
                targets,
                weights,
                2,
                0,
                Path(folder, "checkpoint"),
                Path(folder),
            )
            start = time.perf_counter()
            predict = fit(settings, task)
            speed = settings.epochs * len(learnt) / (time.perf_counter() - start)
            line = f"{name:<8}{speed:7.1f} posts a second"
            if len(held_out):
                said = predict(held_out["text"].to_list()).argmax(axis=1)
                figures = summarise(held_out["offensive"].to_numpy(), said, ["NOT", "OFF"])
                line += f"   macro-F1 {percent_with_interval(figures, 'macro_f1')}"
            print(line, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
