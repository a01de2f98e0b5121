"""Running a bot: loading it, calling its methods, and its end of the wire to the referee."""
