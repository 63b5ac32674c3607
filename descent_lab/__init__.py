"""The `descent-lab` command, and `check` and `watch` for notebooks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = ["check", "watch"]

if TYPE_CHECKING:
    from descent_lab.api import check, watch
else:

    def __getattr__(name: str) -> Any:
        """Loaded when first used, so that the command starts without them."""
        if name not in __all__:
            raise AttributeError(f"module 'descent_lab' has no attribute '{name}'")
        return getattr(import_module("descent_lab.api"), name)
