"""Loading a Hugging Face encoder and its tokeniser."""

from typing import Any

from tokenizers import Tokenizer
from tokenizers.pre_tokenizers import Metaspace

from biisca.errors import BiiscaError, require_extra
from biisca.text.subwords import Frame, SubwordTokeniser
from biisca.training.deberta import Deberta, is_deberta_v3


def load_encoder(name_or_folder: str) -> tuple[Any, Tokenizer]:
    """An encoder in full precision, without its heads, and its vocabulary. No code or pickle of the model's is run."""
    require_extra("train", "transformers")
    import torch
    import transformers

    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        encoder = transformers.AutoModel.from_pretrained(
            name_or_folder, dtype=torch.float32, use_safetensors=True, trust_remote_code=False
        )
        tokeniser: Any = transformers.AutoTokenizer.from_pretrained(name_or_folder, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise BiiscaError(
            f"Cannot load the encoder '{name_or_folder}': {str(error).splitlines()[0]} "
            "Give --encoder a Hugging Face name or, offline, a folder with safetensors weights."
        ) from error
    if not hasattr(encoder, "embeddings") or not hasattr(tokeniser, "backend_tokenizer"):
        raise BiiscaError(f"'{name_or_folder}' is not an encoder of BERT's kind. Leave out --encoder.")
    encoder.pooler = None
    vocabulary = tokeniser.backend_tokenizer
    if is_deberta_v3(encoder.config):
        # Words come normalised and with their own space, which a closing "." must not be given.
        vocabulary.normalizer, vocabulary.pre_tokenizer = None, Metaspace(prepend_scheme="never")
        return Deberta(encoder), vocabulary
    return encoder, vocabulary


def pair_tokeniser(vocabulary: Tokenizer, *, context: tuple[int, int], reply: tuple[int, int]) -> SubwordTokeniser:
    """Lay two texts out with the special tokens that the encoder saw in pretraining. Limits are (head, tail)."""
    vocabulary.no_padding()
    example = vocabulary.encode("a", "a")
    first, second = example.sequence_ids.index(0), example.sequence_ids.index(1)
    return SubwordTokeniser(
        vocabulary,
        context=Frame(*context, before=example.ids[:first], after=example.ids[first + 1 : first + 2]),
        reply=Frame(*reply, before=example.ids[first + 2 : second], after=example.ids[second + 1 :]),
    )
