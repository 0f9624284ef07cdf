"""What the hosts that run a hook command share: a process that keeps the models loaded."""
