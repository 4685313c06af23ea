"""Editing of calendar events."""
