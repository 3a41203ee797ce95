"""Platform exports. To add one, write its two functions in a module and list them in `known.py`."""
