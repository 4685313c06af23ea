"""Connection status, failure classification and proxy selection."""
