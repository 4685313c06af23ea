get_version: [{}]
list_integrations: [{}]
restart_ha: [{}]
