"""What a table stores about its Discord channel and its players' Discord accounts."""
