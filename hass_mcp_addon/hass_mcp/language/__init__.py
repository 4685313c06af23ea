"""Phrases, numbers, durations, dates and phonetic keys. No I/O."""
