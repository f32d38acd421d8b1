"""The errors that users can cause. Each message names the cause and the remedy."""


class LivebodyError(Exception):
    """Operators report it; the command prints it and exits with 1."""


class InputError(LivebodyError):
    """A file, packet or setting cannot be used."""


class OutputError(LivebodyError):
    """A result cannot be written, or its target cannot take it."""


class SourceError(LivebodyError):
    """A sensor, audio device or network address cannot be used."""


class RigError(LivebodyError):
    """An armature cannot be mapped or driven."""


class CancelledError(LivebodyError):
    """The user stopped a long job."""
