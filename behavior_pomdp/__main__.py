"""`python -m behavior_pomdp` is the `behavior-pomdp` command."""

import sys

from behavior_pomdp.cli.main import main

sys.exit(main())
