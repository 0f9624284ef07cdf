"""Commands that are not operations of the client. Each has `configure` and `run`."""
