"""Which certificates are trusted."""

import ssl

import httpx

from ...core.errors import UsageError


def trust(url: httpx.URL) -> ssl.SSLContext:
    if url.scheme == "http":
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # Never used, and loading certificates takes time.
    try:
        context = httpx.create_ssl_context()
        context.load_default_certs()
    except OSError as error:
        raise UsageError(f"Cannot read certificates from SSL_CERT_FILE: {error.strerror}. Name a PEM file.") from None
    return context


def is_certificate_error(error: BaseException | None) -> bool:
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None
