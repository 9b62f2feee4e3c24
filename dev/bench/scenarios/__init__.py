"""Each module here is a scenario, with a function `run(bench: Bench) -> None`."""
