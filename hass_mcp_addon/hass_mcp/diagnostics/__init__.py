"""Automation traces, system health and logs."""
