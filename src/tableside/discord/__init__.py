"""The Discord front end. It copies stories to Discord, and runs the bot if the server has a token.

Only the package `bot` needs discord.py, which is the optional extra `discord`.
"""
