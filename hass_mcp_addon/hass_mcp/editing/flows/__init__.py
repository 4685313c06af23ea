"""Forms of config, options and repair flows, and the operations that are built on them."""
