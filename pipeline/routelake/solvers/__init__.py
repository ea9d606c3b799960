"""One file per solver or adapter."""
