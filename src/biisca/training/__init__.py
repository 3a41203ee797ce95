"""Networks, presets, the training loop and the export: all that needs PyTorch."""

import os

# The exporter's C++ warns of every packed sequence, past Python's warning filters.
os.environ.setdefault("TORCH_CPP_LOG_LEVEL", "ERROR")
