"""Table schemas, the atomic writer and the catalog."""
