"""In-place edits of the files in Home Assistant's configuration directory."""
