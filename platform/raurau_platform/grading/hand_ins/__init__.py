"""A class's bots, as students hand them in and as learning platforms export them."""
