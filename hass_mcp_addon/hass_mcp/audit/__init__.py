"""The audit of all automations, scripts, scenes, helpers and dashboards."""
