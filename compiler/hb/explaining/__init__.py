"""Says how a doorway will run. All of it is read from the optimised function and its plan."""

from hb.explaining.report import explained

__all__ = ["explained"]
