"""What the table is waiting for, and the deadlines on it."""
