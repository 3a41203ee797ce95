"""`python -m biisca`."""

from biisca.cli.app import main

main()
