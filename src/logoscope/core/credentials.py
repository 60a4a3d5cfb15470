"""Showing a URL without the secrets in it."""

import hashlib
import re

WEB_SCHEMES = ("http", "https")
_BUCKET_SCHEMES = ("s3", "s3a", "gs", "gcs", "az", "abfs", "abfss")  # which have no ports
# `user:password@`, where the password may hold `/` and `@`.
PASSWORD = re.compile(r"(?P<user>[^/:\[]*):(?P<password>[^@]*@(?:[^/@]*@)*)")
_PORT = re.compile(r"\d{1,5}[/?]")
_MACHINE = re.compile(r"localhost|[\d.]+")
_AT_IN_A_NAME = re.compile(r"[^@]*(/@|@\d+(\.\d+)?x\b)")  # `/@someone` and `photo@2x.jpg`
_TOKEN = re.compile(r"^[^/?]*@")


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="surrogatepass")).hexdigest()[:12]


def has_password(scheme: str, rest: str) -> bool:
    """Whether what follows `scheme://` surely starts with a password, and not with `host:8000/a@b`."""
    found = PASSWORD.match(rest)
    return found is not None and (scheme in _BUCKET_SCHEMES or not _PORT.match(found["password"]))


def _without_password(scheme: str, rest: str) -> str:
    found = PASSWORD.match(rest)
    if found is None:
        return rest
    if has_password(scheme, rest):
        return rest[found.end() :]
    if _MACHINE.fullmatch(found["user"]) or _AT_IN_A_NAME.match(rest) or "?" in found["password"]:
        return rest
    return f"{_digest(found[0])}~{rest[found.end() :]}"  # It reads both ways, so it may be a secret or name the file.


def without_secrets(url: str) -> str:
    """Passwords and tokens are left out. A query may be a signature or may name the file, so a digest stands for it."""
    scheme, _, rest = url.partition("://")
    is_web, rest = scheme.lower() in WEB_SCHEMES, _without_password(scheme.lower(), rest)
    if is_web:
        rest = re.sub(r"#[^?]*=.*", "", _TOKEN.sub("", rest))
    address, _, query = rest.partition("?")
    if is_web and not query:
        return f"{scheme}://{address}"
    return f"{scheme}://{address}?{_digest(query)}" if is_web or "=" in query else f"{scheme}://{rest}"
