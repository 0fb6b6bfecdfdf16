class LarderError(Exception):
    pass


class KeyTooLong(LarderError):
    pass


class ValueTooBig(LarderError, ValueError):
    pass
