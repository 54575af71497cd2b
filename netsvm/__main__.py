"""``python -m netsvm`` is the netsvm command."""

from netsvm.cli import main

if __name__ == "__main__":
    main()
