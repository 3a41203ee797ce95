"""Reading and writing rows, finding parents and scoring a file."""
