"""XiaoZhi's WebSocket connection and protocol."""
