"""The parts of scripts/dev.py. They use only the standard library of Python 3.8."""
