"""Rules and actions that several games share: characters, scenes, turns, Fate points and homebrew."""
