"""One module to a verb, each with `add_arguments` and `run`."""
