audit_config: [{}, findings]
