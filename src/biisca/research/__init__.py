"""Corpora, baselines, ablations and the paper's tables."""
