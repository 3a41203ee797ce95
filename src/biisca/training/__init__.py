"""Networks, presets, the training loop and the export: all that needs PyTorch."""
