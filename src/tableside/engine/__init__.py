"""What every game is made of: actions, forms, steps, questions and sheets. No I/O, no clock, no game's name."""
