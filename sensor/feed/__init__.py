"""A source's output as records, over any pipe or socket."""
