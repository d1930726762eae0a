"""Tables as they are kept and played at. This is the only layer that writes."""
