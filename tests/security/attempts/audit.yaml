audit_config: [{}]
