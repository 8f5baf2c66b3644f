"""Where this installation and its packaged files are."""

import os

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
LAUNCHER = PACKAGE + "/launch.py"
# A wheel carries shell/ and config/ inside the package; a checkout has them beside it.
IS_WHEEL = os.access(PACKAGE + "/_assets", os.F_OK)
ASSETS = PACKAGE + "/_assets" if IS_WHEEL else os.path.dirname(PACKAGE)
CONFIG = ASSETS + "/config"
DEFAULT_SETTINGS = CONFIG + "/default.toml"
SHELL = ASSETS + "/shell"
