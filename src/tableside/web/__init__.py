"""The web pages and the HTTP API. They know nothing about any particular game."""
