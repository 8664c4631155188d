"""Choosing documents to label by how much a committee of taggers disagrees about them."""
