"""A sensor on another computer: both ends of livebody://."""
