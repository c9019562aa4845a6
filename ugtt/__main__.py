"""Starts the command ``ugtt``, which is also ``python -m ugtt``."""

import gc

lazy from ugtt import cli


def start() -> None:
    # Loading pandas and SciPy makes many objects and no garbage. Searching them for some,
    # while they load and again at the exit, would take a fifth of a short command's time.
    gc.disable()
    main = cli.main
    gc.freeze()
    gc.enable()
    main()


if __name__ == "__main__":
    start()
