"""The server's ingress panel, imported on its first request."""
