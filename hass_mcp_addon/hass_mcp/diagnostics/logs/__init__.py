"""Home Assistant's log: sources, parsing, filtering and formatting."""
