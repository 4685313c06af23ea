"""Configuration changes as transactions, with a backup and undo."""
