MAX_DEGREES = 300


class TooHot(ValueError):
    pass


class Oven:
    def __init__(self, timeout_ms=30_000, fan=False):
        self.timeout_ms = timeout_ms
        self.fan = fan

    def bake(self, degrees, minutes=20):
        """Bakes whatever is inside.

        Args:
            degrees: How hot.
            minutes: How long. Defaults to 25.
        """
        if degrees > MAX_DEGREES:
            raise TooHot(degrees)
        return degrees * minutes
