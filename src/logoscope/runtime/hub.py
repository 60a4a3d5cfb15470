"""Pretrained networks from the Hugging Face hub. Needs the `train` extra."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import timm
from huggingface_hub.errors import HTTPError  # that of whichever HTTP client this version of the hub's library uses

from logoscope.core.errors import LogoscopeError


@contextmanager
def from_hub(model: str) -> Iterator[None]:
    """A download that fails in the block, through any library, becomes an error that names `model` and the cause."""
    try:
        yield
    except (OSError, RuntimeError, HTTPError, ValueError, ImportError) as error:
        if isinstance(error, ValueError | ImportError) and "proxy" not in str(error).lower():
            raise
        cause = f"{type(error).__name__}: {' '.join(str(error).split())}"
        raise LogoscopeError(
            f"the weights of {model} can't be had from the Hugging Face hub ({cause}). Check the connection and "
            "HTTPS_PROXY, raise HF_HUB_DOWNLOAD_TIMEOUT on a slow line, or copy another machine's cache to HF_HOME"
        ) from error


def timm_model(name: str, pretrained: bool, **options: Any) -> Any:
    """`timm.create_model`, with the errors of `from_hub`."""
    with from_hub(f"timm/{name}") if pretrained else nullcontext():
        return timm.create_model(name, pretrained, **options)
