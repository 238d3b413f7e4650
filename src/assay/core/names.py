"""Names as users write them in YAML and in configs."""


def name_key(written: str) -> str:
    """The same for each way to write a name: in quotes or not, and in any letter case."""
    return written.strip('"`').lower()
