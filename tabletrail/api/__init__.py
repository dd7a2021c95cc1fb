"""The Python interface. Every call works from scripts, notebooks and threads, and any number of times."""
