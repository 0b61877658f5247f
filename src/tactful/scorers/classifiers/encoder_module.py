"""A Hugging Face encoder as a torch module, and its tokens."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import safetensors.torch
import torch
import transformers
from numpy.typing import NDArray
from tokenizers import Tokenizer
from transformers.initialization import no_init_weights

from tactful.scorers.classifiers.batches import Sequences, device

# Their heads read the first token alone, and their layers are laid out alike.
_READ_FIRST_TOKEN = ("bert", "camembert", "electra", "roberta", "xlm-roberta")
# A saved configuration must name no code and no other folder.
_OUTSIDE_KEYS = ("auto_map", "custom_pipelines", "quantization_config", "transformers_weights")
_OVERLAP_TOKENS = 4


class EncoderModule(torch.nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        if model.config.model_type in _READ_FIRST_TOKEN:
            # So what the last layer does after attention is needed for no other token.
            model.base_model.encoder.layer[-1].attention.output.register_forward_pre_hook(_first_tokens)

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        logits: torch.Tensor = self.model(input_ids=ids, attention_mask=mask.long()).logits
        return logits

    def saved(self) -> tuple[bytes, bytes]:
        """Its configuration and its weights, at the precision that fine-tuning reads them in."""
        weights = {
            name: tensor.to("cpu", torch.bfloat16 if tensor.is_floating_point() else None, copy=True)
            for name, tensor in self.model.state_dict().items()
        }
        config = _contained(json.loads(self.model.config.to_json_string(use_diff=False)))
        return json.dumps(config, indent=2).encode(), safetensors.torch.save(weights)

    @classmethod
    def restored(cls, config: bytes, weights: bytes) -> EncoderModule:
        settings = transformers.AutoConfig.for_model(**_contained(json.loads(config)))
        build: Any = transformers.AutoModelForSequenceClassification.from_config
        with no_init_weights():
            model = build(settings, trust_remote_code=False, dtype=torch.float32)
        model.load_state_dict(safetensors.torch.load(weights))
        return cls(model).to(device()).eval()


def _first_tokens(module: torch.nn.Module, arguments: tuple[torch.Tensor, ...]) -> tuple[torch.Tensor, ...]:
    return tuple(states[:, :1] for states in arguments)


def _contained(config: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _contained(value) if isinstance(value, dict) else value
        for key, value in config.items()
        if key not in _OUTSIDE_KEYS and not key.endswith(("_implementation", "_internal", "name_or_path"))
    }


def windowing_tokenizer(description: str, max_tokens: int) -> Tokenizer:
    tokenizer: Tokenizer = Tokenizer.from_str(description)
    tokenizer.no_padding()
    tokenizer.enable_truncation(max_tokens, stride=_OVERLAP_TOKENS)
    tokenizer.encode_special_tokens = True  # A post that says "</s>" is only text.
    return tokenizer


def token_windows(
    tokenizer: Tokenizer, texts: Sequence[str], padding: int, only_first: bool = False
) -> tuple[Sequences, NDArray[np.intp]]:
    """The tokens of each window, and the text that it belongs to."""
    windows = [
        [part.ids or [padding] for part in (encoding, *(() if only_first else encoding.overflowing))]
        for encoding in tokenizer.encode_batch_fast(list(texts))
    ]
    owners = np.repeat(np.arange(len(windows)), [len(parts) for parts in windows])
    return Sequences([ids for parts in windows for ids in parts], padding), owners
