"""Fixtures for the editing tests."""
