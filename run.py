"""Starts the demo. Takes the options of `shopclerk serve`, such as `--port 8080`."""

import sys

from shopclerk.cli import main

if __name__ == "__main__":
    main(["serve", "--demo", *sys.argv[1:]])
