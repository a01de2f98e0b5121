"""The processes that do the work: slots, job handlers, the scheduler and Celery."""
