"""Fine-tuning an encoder to tell a post's label, its categories and its offending words, all at once."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import safetensors.torch
import torch
import transformers
from numpy.typing import NDArray
from tokenizers import Tokenizer

from tactful.categories import CATEGORIES
from tactful.errors import RecipeError
from tactful.languages import language_code
from tactful.learn.cascade.losses import Truths
from tactful.learn.cascade.narrowing import narrow, resize
from tactful.learn.cascade.vocabulary import Vocabulary, fitted_vocabulary
from tactful.learn.descent import Descent, Plan, warmed_rate
from tactful.learn.encoder import freeze, open_for_training
from tactful.learn.int8 import int8_where_faster
from tactful.learn.pretrained import open_tokenizer
from tactful.learn.task import Task
from tactful.learn.workshop import Workshop
from tactful.recipes.learners import TaggerSettings
from tactful.scorers.cascade.tokens import NO_WORD, token_words
from tactful.scorers.classifiers.batches import Sequences, all_logits, bfloat16_where_native, device
from tactful.text.normalize import normalized_each, normalized_words

# Their layers are laid out alike, as the export expects.
_FAMILIES = ("bert", "camembert", "roberta", "xlm-roberta")
_WARMUP, _OBSERVED_TEXTS = 0.06, 1000
_NEVER = -1e4


class TaggerModule(torch.nn.Module):
    """Each token votes on each output: a post gets their mean, plus the highest of a second vote."""

    def __init__(self, settings: TaggerSettings, outputs: int) -> None:
        super().__init__()
        self.model: Any = open_for_training(transformers.AutoModel, settings.model)
        config = self.model.config
        if config.model_type not in _FAMILIES or config.hidden_act != "gelu":
            raise RecipeError(
                f"a cascade needs an encoder of the BERT or RoBERTa kind, not {settings.model!r}"
            )
        self.model.pooler = None
        layers = dict(enumerate(self.model.encoder.layer, 1))
        if not set(settings.dropped_layers) < set(layers):
            raise RecipeError(
                f"dropped_layers must be some of the {len(layers)} layers of {settings.model!r}"
            )
        kept = [layer for number, layer in layers.items() if number not in settings.dropped_layers]
        self.model.encoder.layer, config.num_hidden_layers = torch.nn.ModuleList(kept), len(kept)
        for layer in kept:
            layer.attention.self.dropout.p = 0.0
        freeze(self.model, settings.model, settings.frozen_layers, embeddings=True)
        is_wider = config.intermediate_size > (settings.inner_width or config.intermediate_size)
        #: The layers that learn, if they are wider than `inner_width`.
        self.narrowed: list[Any] = kept[settings.frozen_layers :] if is_wider else []
        self.outputs = outputs
        self.head = torch.nn.Linear(config.hidden_size, 2 * outputs + 1)
        torch.nn.init.normal_(self.head.weight, std=0.02)
        torch.nn.init.zeros_(self.head.bias)

    @property
    def places(self) -> torch.Tensor:
        """The embedding of each position. RoBERTa and its kin count from after their padding's number."""
        config = self.model.config
        first = 0 if config.model_type == "bert" else config.pad_token_id + 1
        places: torch.Tensor = self.model.embeddings.position_embeddings.weight[first:]
        return places

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        """The post's outputs, and then each token's mark."""
        states = self.model(input_ids=ids, attention_mask=mask.long()).last_hidden_state
        means, peaks, marks = self.head(states).float().split([self.outputs, self.outputs, 1], dim=2)
        is_padding = ~mask[:, :, None]
        mean = means.masked_fill(is_padding, 0).sum(dim=1) / mask.sum(dim=1, keepdim=True)
        peak = peaks.masked_fill(is_padding, _NEVER).amax(dim=1)
        return torch.cat([mean + peak, marks.masked_fill(is_padding, _NEVER)[:, :, 0]], dim=1)


@dataclass(frozen=True)
class Tagger:
    """Its outputs are the log-odds of each label against clean, then of each category if the post offends."""

    settings: TaggerSettings
    module: TaggerModule
    vocabulary: Vocabulary

    def tokens(self, normalized: list[str]) -> Sequences:
        return Sequences(self._ids(normalized), self.module.model.config.pad_token_id or 0)

    def _ids(self, normalized: list[str]) -> list[list[int]]:
        encodings = self.vocabulary.tokenizer.encode_batch_fast(normalized)
        return [self.vocabulary.sources[encoding.ids].tolist() for encoding in encodings]

    def logits(self, normalized: list[str]) -> NDArray[np.float32]:
        with bfloat16_where_native(), int8_where_faster(self.settings.int8):
            return all_logits(self.module.to(device()).eval(), self.tokens(normalized), self.module.outputs)

    def observe(
        self, normalized: list[str], linears: list[Any], note: Callable[[Any, torch.Tensor], None]
    ) -> None:
        """Read a sample of the texts. `note` is given each of the `linears`, and a row for each token."""
        by_length: dict[int, list[list[int]]] = {}
        for own in self._ids(normalized[:: len(normalized) // _OBSERVED_TEXTS + 1]):
            by_length.setdefault(len(own), []).append(own)
        with ExitStack() as hooks, torch.no_grad():
            for linear in linears:
                hooks.enter_context(
                    linear.register_forward_pre_hook(lambda own, given: note(own, given[0].flatten(0, 1)))
                )
            for ids in by_length.values():  # So that there is no padding.
                self.module.to(device()).eval().model(input_ids=torch.tensor(ids, device=device()))

    def saved(self) -> dict[str, bytes]:
        learnt = {
            name: value.detach().cpu()
            for name, value in self.module.named_parameters()
            if value.requires_grad
        }
        learnt["sources"] = torch.from_numpy(self.vocabulary.sources)
        return {
            "weights": safetensors.torch.save(learnt),
            "tokenizer": self.vocabulary.tokenizer.to_str().encode(),
        }

    @classmethod
    def restored(cls, settings: TaggerSettings, files: dict[str, bytes]) -> Tagger:
        learnt = safetensors.torch.load(files["weights"])
        vocabulary = Vocabulary(Tokenizer.from_buffer(files["tokenizer"]), learnt.pop("sources").numpy())
        module = TaggerModule(settings, len(learnt["head.bias"]) // 2)
        for layer in module.narrowed:
            resize(layer, settings.inner_width or 0)
        module.load_state_dict(learnt, strict=False)
        return cls(settings, module, vocabulary)


def _untrained(settings: TaggerSettings, texts: list[str], outputs: int, seed: int) -> Tagger:
    vocabulary = fitted_vocabulary(
        open_tokenizer(settings.model), list(dict.fromkeys(texts)), settings.vocabulary
    )
    torch.manual_seed(seed)
    module = TaggerModule(settings, outputs)
    vocabulary.tokenizer.no_padding()
    vocabulary.tokenizer.enable_truncation(min(settings.max_tokens, len(module.places)))
    tagger = Tagger(settings, module, vocabulary)
    if settings.inner_width and module.narrowed:
        narrow(module.narrowed, settings.inner_width, partial(tagger.observe, texts))
    return tagger


def fit_tagger(
    settings: TaggerSettings,
    lessons: pl.DataFrame,
    workshop: Workshop,
    checkpoint: Path,
    begun: Tagger | None = None,
) -> Tagger:
    """It learns once from each of the `lessons`: `text`, `weight`, `shares`, `spans` and categories."""
    languages, title, seed = workshop.languages_of(lessons["text"]), workshop.title, workshop.seed
    texts, shares = normalized_each(lessons["text"], languages), lessons["shares"].to_numpy()
    categories = lessons.select(name for name in CATEGORIES if lessons[name].count()).to_numpy()
    categories = categories.reshape(len(lessons), -1).astype(np.float32)
    tagger = begun or _untrained(settings, texts, shares.shape[1] - 1 + categories.shape[1], seed)
    vocabulary = tagger.vocabulary

    marks = {}
    for row, text, spans in (
        lessons.with_row_index().drop_nulls("spans").select("index", "text", "spans").rows()
    ):
        if spans:
            marks[row] = _marks(
                vocabulary.tokenizer.encode(texts[row]),
                texts[row],
                text,
                spans,
                language_code(languages[row]),
            )
    weights = lessons["weight"].cast(pl.Float32).to_numpy(writable=True)
    task = Task(
        title, texts, shares.argmax(axis=1), weights, shares.shape[1], seed, checkpoint, checkpoint.parent
    )
    rate = partial(warmed_rate, settings.rate, _WARMUP, True)
    plan = Plan(1, settings.batch, rate, max_norm=1.0, allows_int8=settings.int8)
    Descent(tagger.module, tagger.tokens(texts), task, plan, Truths(shares, categories, marks).losses).run()
    return tagger


def _marks(encoding: Any, normalized: str, text: str, spans: list[list[int]], language: str | None) -> Any:
    is_marked = [
        any(start < last and first < end for first, last in spans)
        for _, start, end in normalized_words(text, language)
    ]
    words = token_words(encoding, normalized)
    return (np.array([*is_marked, False])[words] & (words != NO_WORD)).astype(np.float32)
