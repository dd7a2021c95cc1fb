"""Use cases, which the command line, the service and the Python interface all call."""
