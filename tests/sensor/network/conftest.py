from support.network import sockets  # noqa: F401 - a fixture
