"""Reading a random table from whatever a GM pastes: text from a book or a spreadsheet, or another program's JSON."""
