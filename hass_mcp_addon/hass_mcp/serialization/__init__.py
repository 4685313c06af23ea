"""Entities and pages as reply JSON."""
