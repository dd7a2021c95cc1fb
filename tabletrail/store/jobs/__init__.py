"""The service's jobs, queue, schedules and taggers."""
