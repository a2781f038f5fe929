"""Uniqueness of a clustering: how differently the rows can be grouped at about the same cost."""
