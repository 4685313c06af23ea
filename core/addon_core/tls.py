"""The one TLS context. Verification cannot be turned off."""

import ssl
import sys

from addon_core.errors import SettingsError
from addon_core.settings import Settings


def create_client_context(settings: Settings) -> ssl.SSLContext:
    """Trust `SSL_CERT_FILE` or else the system's store, and `CA_FILE` on top of either."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if settings.ssl_cert_file is None:
        if sys.platform in ("darwin", "win32"):
            import truststore

            context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        else:
            context.load_default_certs()
    for name, path in (("SSL_CERT_FILE", settings.ssl_cert_file), ("CA_FILE", settings.ca_path)):
        if path is None:
            continue
        try:
            context.load_verify_locations(path)
        except OSError as error:
            raise SettingsError(
                f"{name}: cannot read a certificate from {path} ({error.strerror}). Give a PEM file."
            ) from None
    return context
