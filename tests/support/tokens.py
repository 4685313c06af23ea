"""Every secret that tests generate has one prefix, so that a search of the logs finds them all."""

import secrets

SECRET_PREFIX = "s3cr3t"


def generate_secret():
    """Return a random secret that starts with `SECRET_PREFIX`."""
    return SECRET_PREFIX + secrets.token_hex(16)
