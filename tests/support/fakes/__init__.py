"""Fakes of the systems that tests cannot run."""
