"""What the desk keeps, in SQLite or PostgreSQL."""
