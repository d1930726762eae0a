"""The Discord bot. It knows no game, and shows whatever forms and sheets a table gives it."""
