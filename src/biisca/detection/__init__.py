"""Model folders, the detector and its explanations."""

import os

# ONNX Runtime reports to its makers unless told otherwise before it is imported, and biisca works offline.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
