"""Proxy selection."""

import ipaddress
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

_LOCAL_DOMAINS = (".local", ".lan", ".home", ".home.arpa", ".internal", ".fritz.box", ".local.hass.io")


def get_proxy_url(url: str) -> str | None:
    """Return the environment's proxy for `url`. Local hosts bypass it, so that it never sees their tokens."""
    url_parts = urlsplit(url)
    host = url_parts.hostname or ""
    if _is_local_host(host) or proxy_bypass(host):
        return None
    return getproxies().get("https" if url_parts.scheme in ("https", "wss") else "http")


def _is_local_host(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(_LOCAL_DOMAINS)
