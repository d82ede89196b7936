"""Pretrained weights from Hugging Face."""

from typing import Any

from skysea.errors import InputError


def load_pretrained(network: Any, repository: str, without: tuple[str, ...] = ("fc.",)) -> None:
    """Fill a network from Hugging Face, but for added attention and the weights whose names start as in `without`."""
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    try:
        weights = load_file(hf_hub_download(repository, "model.safetensors"))
        added = {name: value for name, value in network.state_dict().items() if "_attention." in name}
        network.load_state_dict(added | {name: weights[name] for name in weights if not name.startswith(without)})
    except Exception as error:  # The hub's client has many kinds of error.
        cause = str(error).splitlines()[0]
        raise InputError(f"cannot use the pretrained weights {repository} from Hugging Face: {cause}") from error
