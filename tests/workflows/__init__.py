"""Everyday work with real tools, run bare and through `oarlock serve`, and compared."""
