"""A host clock that a test moves by hand."""


class ManualClock:
    def __init__(self, now=100.0):
        self.now = now

    def __call__(self):
        return self.now

    def run(self, step, seconds, interval=1 / 60):
        """Call `step` at even intervals, as a timer would."""
        for _ in range(round(seconds / interval)):
            self.now += interval
            step()
