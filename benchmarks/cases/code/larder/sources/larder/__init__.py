from .errors import *
from .store import SharedStore, Store
