"""Thin layers over the detector for scikit-learn and Spark."""
