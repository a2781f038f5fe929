"""The global searches, which go on from where Lloyd's loop rests."""
