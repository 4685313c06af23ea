configure_integration: [{ action: reload, domain: sun }, loaded]
