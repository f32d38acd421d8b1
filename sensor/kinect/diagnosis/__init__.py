"""Gathering the doctor's findings, from Windows and from the sensor itself."""
