"""Trained models, templates, sample scans and guide pictures."""
