"""`python -m kentropy` is the `kentropy` command."""

import sys

from kentropy.cli.main import main

sys.exit(main())
