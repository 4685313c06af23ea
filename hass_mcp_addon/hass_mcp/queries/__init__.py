"""Queries about the current state."""
