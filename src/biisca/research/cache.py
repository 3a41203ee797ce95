"""Where downloaded corpora are kept."""

from pathlib import Path


def default_data_folder() -> Path:
    """A folder in the user's cache."""
    from platformdirs import user_cache_path

    return user_cache_path("biisca") / "data"
