get_more: [{ cursor: $cursor }, row]
