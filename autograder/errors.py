"""The two ways in which work stops. Each message names the cause and the next step."""


class CannotStart(Exception):
    """The command cannot do its job at all."""


class Held(Exception):
    """No fair mark can be given to this submission until a person has looked."""

    def __init__(self, cause: str, cure: str = "Grade again.") -> None:
        super().__init__(f"{cause} {cure}")
        self.cause, self.cure = cause, cure
