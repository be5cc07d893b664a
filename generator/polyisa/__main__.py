import sys

from polyisa.cli import main

sys.exit(main())
