"""The job queue, the live slots and their usage. It knows a job's subject only by its id."""
