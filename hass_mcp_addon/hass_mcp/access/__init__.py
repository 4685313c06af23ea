"""The only route to the mirror and the API, filtered by permissions and exposure."""
