"""Rank the tools of a catalog for a spoken request."""

from xiaozhi_bridge.discovery.index import ToolIndex
from xiaozhi_bridge.discovery.workflows import Workflow

__all__ = ["ToolIndex", "Workflow"]
