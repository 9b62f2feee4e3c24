"""How a tool says that the program it drives has failed."""


class ProgramError(Exception):
    """The program gave a wrong answer, or none."""


def expect(holds: object, complaint: str) -> None:
    if not holds:
        raise ProgramError(complaint)
