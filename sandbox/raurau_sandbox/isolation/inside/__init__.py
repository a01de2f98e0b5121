"""Scripts that run in a bot's process. They import nothing from `raurau_sandbox`."""
