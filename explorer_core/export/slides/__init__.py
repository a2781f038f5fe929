"""The story as a PowerPoint file, in which the text, tables, charts and pictures stay editable."""
