"""Is this the only good answer? How far a clustering that fits about as well can differ, in rows."""
