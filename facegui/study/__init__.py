"""Labelling work: edits and undo, safe saving, batches of scans."""
