"""Conversion, redaction and pagination of tool replies."""
