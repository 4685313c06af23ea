"""The three router tools."""
