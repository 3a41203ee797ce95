"""Metrics, the leak audit, the report, sampling and adapting."""
