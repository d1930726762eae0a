"""Who sits at a table, and the links that give them their seats."""
