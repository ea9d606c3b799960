# This machine. Timed runs are fair only while each has a core of its own.
cores: all
