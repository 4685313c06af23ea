"""Logical devices: what people name and operate, built from registry entries. No I/O."""
