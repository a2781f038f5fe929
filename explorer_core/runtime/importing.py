"""scikit-learn takes a second to import, so it is imported where it is needed, and that may be in any thread."""

from threading import RLock

# Its subpackages import each other, so two threads that begin at once can each be handed a half-made module.
SKLEARN_IMPORT = RLock()
