"""Where this installation and its packaged files are."""

import os

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
LAUNCHER = PACKAGE + "/launch.py"
# A wheel carries shell/ and config/ inside the package; a checkout has them beside it.
ASSETS = PACKAGE + "/_assets" if os.access(PACKAGE + "/_assets", os.F_OK) else os.path.dirname(PACKAGE)
CONFIG = ASSETS + "/config"
DEFAULT_SETTINGS = CONFIG + "/default.toml"
SHELL = ASSETS + "/shell"
