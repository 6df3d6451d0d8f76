import sys

from shotdex.cli.main import main

sys.exit(main())
