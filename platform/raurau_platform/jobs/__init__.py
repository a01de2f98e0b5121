"""The processes that do the work, and the leases that make each job count once."""
