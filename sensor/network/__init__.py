"""Sources and outputs on sockets. All are polled; none waits or starts a thread."""
