"""Pages that are one file, with their pictures in them."""

import base64

from jinja2 import Environment, PackageLoader, StrictUndefined


def data_url(content: bytes, kind: str = "jpeg") -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def templates_of(package: str) -> Environment:
    """For the package's `templates` folder. Whatever is filled in stays text."""
    environment = Environment(
        loader=PackageLoader(package), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["data_url"] = data_url
    return environment
