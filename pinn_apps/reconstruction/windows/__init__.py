"""Records too long for one network, fitted in overlapping windows of time."""
