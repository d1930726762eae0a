"""How a command finds its action, is checked and is logged."""
