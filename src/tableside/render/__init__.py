"""What a seat sees, as HTML, forum markup or plain text."""
