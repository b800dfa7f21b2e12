"""Landmark detectors, each a list of stages."""
