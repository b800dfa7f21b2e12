"""Dialogs. None blocks the event loop, so saving goes on behind them."""
