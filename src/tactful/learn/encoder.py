"""Fine-tuning a Hugging Face encoder."""

from functools import partial
from typing import Any

import torch
import transformers

from tactful.errors import RecipeError
from tactful.learn.descent import Descent, Plan, warmed_rate
from tactful.learn.pretrained import open_pretrained, open_tokenizer
from tactful.learn.task import Task
from tactful.recipes.learners import EncoderSettings
from tactful.scorers.classifiers.base import Blob
from tactful.scorers.classifiers.batches import device
from tactful.scorers.classifiers.encoder import Encoder
from tactful.scorers.classifiers.encoder_module import EncoderModule, token_windows, windowing_tokenizer

# RoBERTa and its kin count positions from 2.
_RESERVED_POSITIONS = 2


def fit_encoder(settings: EncoderSettings, task: Task) -> Encoder:
    pretrained = open_tokenizer(settings.model)
    torch.manual_seed(task.seed)
    model = open_for_training(
        transformers.AutoModelForSequenceClassification,
        settings.model,
        num_labels=task.label_count,
        ignore_mismatched_sizes=True,
    )
    freeze(model, settings.model, settings.frozen_layers, settings.freeze_embeddings)
    positions = getattr(model.config, "max_position_embeddings", 0) - _RESERVED_POSITIONS
    max_tokens = min(settings.max_tokens, positions) if positions > 0 else settings.max_tokens
    description, padding = pretrained.backend_tokenizer.to_str(), pretrained.pad_token_id or 0
    model.config.pad_token_id = padding
    tokens, _ = token_windows(
        windowing_tokenizer(description, max_tokens), task.texts, padding, only_first=True
    )
    module = EncoderModule(model)
    rate = partial(warmed_rate, settings.rate, settings.warmup, settings.schedule == "linear")
    plan = Plan(settings.epochs, settings.batch, rate, max_norm=1.0, allows_int8=settings.int8)
    Descent(module, tokens, task, plan).run()
    config, weights = module.saved()
    return Encoder(
        task.label_count,
        Blob(".json", config),
        Blob(".safetensors", weights),
        Blob(".json", description.encode()),
        max_tokens,
        padding,
    )


def open_for_training(kind: Any, name: str, **options: Any) -> Any:
    # On a processor, torch's fused attention cannot do dropout, and its backward pass is slow.
    attention = "eager" if device().type == "cpu" else None
    return open_pretrained(kind, name, dtype=torch.float32, attn_implementation=attention, **options)


def freeze(model: Any, name: str, frozen_layers: int, embeddings: bool) -> None:
    # The table holds most of a multilingual model's weights, and a batch reads a few hundred rows of it.
    model.get_input_embeddings().requires_grad_(not embeddings)
    if not frozen_layers:
        return
    layers: Any = next((part for part in model.modules() if isinstance(part, torch.nn.ModuleList)), ())
    if frozen_layers >= len(layers):
        raise RecipeError(f"frozen_layers must be under {len(layers)}, the layers of {name!r}")
    first_learnt = next(layers[frozen_layers].parameters())
    for parameter in model.parameters():
        if parameter is first_learnt:
            break
        parameter.requires_grad_(False)
