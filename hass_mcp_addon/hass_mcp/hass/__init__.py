"""The WebSocket and REST clients, the mirror, redaction on ingest, and the typed API."""
