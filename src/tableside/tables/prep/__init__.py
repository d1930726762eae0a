"""What a campaign keeps beside its game: images, pages and prepared scenes.

None of it is in the state or on the desk, so none of it is undone, and a command costs the same however much there is.
"""
