"""Evaluate the triggers and conditions of an automation over recorded history."""
