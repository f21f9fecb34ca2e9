"""A whole run: the job, and the stages in their order."""
