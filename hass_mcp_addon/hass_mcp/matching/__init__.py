"""Matching of names, areas and categories to entities. No I/O."""
