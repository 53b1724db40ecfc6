"""Loading a checkpoint's transformer, without any head."""

from pickle import UnpicklingError

import torch
import transformers
from safetensors import SafetensorError
from transformers import PreTrainedModel

from framestudy.encoders.checkpoints import Checkpoint
from framestudy.errors import InputError


def load_body(checkpoint: Checkpoint) -> PreTrainedModel:
    # transformers would list the pretraining heads that we leave behind, as if it were a fault.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    unusable = f'The checkpoint "{checkpoint.name}" cannot be used:'
    try:
        body, loading = transformers.AutoModel.from_pretrained(
            checkpoint.folder,
            dtype=torch.float32,
            trust_remote_code=False,
            output_loading_info=True,
        )
    except (SafetensorError, UnpicklingError, EOFError) as error:
        raise InputError(
            f"{unusable} its weights are damaged or cut short. Copy it again."
        ) from error
    except (RuntimeError, ValueError) as error:
        raise InputError(f"{unusable} {error}") from error
    # transformers fills in what is missing at random. Only the pooler is of no use to us.
    if missing := sorted(name for name in loading["missing_keys"] if "pooler" not in name):
        raise InputError(f"{unusable} it lacks {len(missing)} weights, such as {missing[0]}.")
    if body.config.is_encoder_decoder:
        raise InputError(f"{unusable} it has a decoder as well. Choose an encoder, such as BERT.")
    return body


@torch.no_grad()
def is_causal(body: PreTrainedModel) -> bool:
    """Whether the first token is blind to the rest, as in GPT. Configs do not reliably say."""
    one, other = (body(torch.tensor([[4, token]])).last_hidden_state[0, 0] for token in (5, 6))
    return torch.allclose(one, other, rtol=0, atol=1e-6)


def empty_body(config: dict) -> PreTrainedModel:
    # A saved model's config may describe a shape, but not name code to fetch and run.
    shape = {key: value for key, value in config.items() if "implementation" not in key}
    return transformers.AutoModel.from_config(
        transformers.AutoConfig.for_model(**shape), dtype=torch.float32, trust_remote_code=False
    )
