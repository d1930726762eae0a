"""A table's own content packs, and the workshop that edits them."""
