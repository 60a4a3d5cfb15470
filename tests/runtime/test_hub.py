import pytest
from huggingface_hub.utils import httpx

from logoscope.core.errors import LogoscopeError
from logoscope.runtime.hub import timm_model


@pytest.mark.parametrize(
    "error", [httpx.ProxyError("407"), httpx.ReadTimeout(""), OSError("offline"), ValueError("Unknown proxy scheme")]
)
def test_a_failed_download_names_the_model_and_the_cause(monkeypatch, error):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr("timm.models._hub.hf_hub_download", fail)
    with pytest.raises(LogoscopeError, match=rf"timm/test_resnet\.r160_in1k .*{type(error).__name__}.*HTTPS_PROXY"):
        timm_model("test_resnet.r160_in1k", pretrained=True)
