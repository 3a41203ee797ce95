"""Model folders, the detector and its explanations."""
