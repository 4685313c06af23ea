"""Configuration checks that need Home Assistant."""
