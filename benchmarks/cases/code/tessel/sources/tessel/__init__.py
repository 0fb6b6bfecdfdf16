from .core import DecodeError, Gallery, ImageTooWide, shrink
