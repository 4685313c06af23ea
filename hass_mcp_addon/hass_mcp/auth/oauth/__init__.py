"""OAuth 2.1 for hosted assistants. This package is imported only if `PUBLIC_URL` is set."""
