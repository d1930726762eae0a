"""A campaign's preparation: images, pages and prepared scenes.

None of it is in the state or in `TableMeta`, so undo leaves it alone, and its size does not slow down commands.
"""
