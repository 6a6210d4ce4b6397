import sys

from cceinterp._cli.main import main

sys.exit(main())
