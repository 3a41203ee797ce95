"""The models inside the package. This module is light, so that the command line can name them without loading any."""

from pathlib import Path

BUNDLED_NAMES = ("accurate", "fast")
DEFAULT_MODEL = BUNDLED_NAMES[0]
BUNDLED_FOLDER = Path(__file__).parent / "detection" / "models"
