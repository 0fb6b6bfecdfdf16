"""The review desk: a service that queues drafts for the crew, and a page on which editors decide each fix."""
