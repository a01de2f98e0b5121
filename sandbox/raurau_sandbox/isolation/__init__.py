"""The three sandboxes that run a bot's process: docker, jail and none."""
