reset:
