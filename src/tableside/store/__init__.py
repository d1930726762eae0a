"""The database: its schema, migrations and queries. It stores text, and knows nothing of what the text means."""
