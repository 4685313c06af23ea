"""Recorder data: states, statistics and the logbook."""
