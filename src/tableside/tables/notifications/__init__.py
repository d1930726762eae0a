"""Notifications by Discord and email, and the scheduler that sends them and acts on deadlines."""
