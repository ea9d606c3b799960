"""One reader and writer per file format, and the catalogue of public sets."""
