"""How morphvq scales with ranks and with the collection: measured, plotted and projected."""

from .command import main

__all__ = ["main"]
