from explorer_core.readers.file import ArrayBlob

__all__ = ["ArrayBlob"]
