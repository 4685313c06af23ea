"""Dashboard operations and backups."""
