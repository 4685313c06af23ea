"""Parsing, traversal and static checks of automations, dashboards and YAML. No I/O."""
