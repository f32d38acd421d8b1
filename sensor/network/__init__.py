"""Sources and outputs on sockets. All are polled, and none waits for the network."""
