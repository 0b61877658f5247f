"""Opening a Hugging Face encoder, by its name on the hub or its folder."""

from typing import Any

import transformers

from tactful.errors import RecipeError


def open_pretrained(kind: Any, name: str, **options: Any) -> Any:
    """`kind` is one of transformers' Auto classes. No code that comes with a model is run."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return kind.from_pretrained(name, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise RecipeError(
            f"cannot open the encoder {name!r}; give another name or a folder with --encoder. {reason}"
        ) from error


def open_tokenizer(name: str) -> Any:
    # Without its configuration, a folder would give a tokenizer that knows no words.
    open_pretrained(transformers.AutoConfig, name)
    tokenizer = open_pretrained(transformers.AutoTokenizer, name)
    if not hasattr(tokenizer, "backend_tokenizer") or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise RecipeError(f"the encoder {name!r} has no tokenizer that the tokenizers library can run")
    return tokenizer
