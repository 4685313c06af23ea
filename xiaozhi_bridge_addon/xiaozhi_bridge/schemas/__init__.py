"""JSON Schema summaries and argument coercion."""
