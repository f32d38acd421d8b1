from support.network.loopback import sockets  # noqa: F401 - a fixture
