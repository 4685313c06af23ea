"""Name and full-text indexes that follow the mirror."""
