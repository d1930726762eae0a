"""What one seat sees of the game now."""
