"""Authentication of HTTP clients and of the bridge add-on."""
