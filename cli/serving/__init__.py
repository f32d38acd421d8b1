"""The parts of `livebody serve`."""
