"""Which certificates are trusted."""

import ssl
from pathlib import Path

import httpx

from ...core.errors import UsageError


def trust(url: httpx.URL, ca_file: Path | None) -> ssl.SSLContext:
    if url.scheme == "http":
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # Never used, and loading certificates takes time.
    try:
        context = httpx.create_ssl_context()
        context.load_default_certs()
        if ca_file:
            context.load_verify_locations(ca_file)
    except OSError as error:
        source = ca_file or "SSL_CERT_FILE"
        raise UsageError(f"Cannot read certificates from {source}: {error.strerror}. Name a PEM file.") from None
    return context


def is_certificate_error(error: BaseException | None) -> bool:
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None
