"""A real Home Assistant process, its API client and its configuration."""
