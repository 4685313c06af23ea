get_version: [{}, "2026."]
list_integrations: [{}, test_home]
