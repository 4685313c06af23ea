get_more: [{ cursor: 000000000000-1 }]
