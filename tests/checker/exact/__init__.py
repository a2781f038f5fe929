"""A second checker: slow, obvious and in 100 digits, so it needs no margins and knows no underflow.

It follows docs/methods/certificates.md, and imports neither the product nor NumPy. It is for certificates that are well
formed, and of a few dozen rows. A new kind of evidence is a function and a line in `bounds.KINDS`. A new field of the
problem goes into `problem.Problem` and `reading.read`, which refuses a file that states more than it knows.
"""
