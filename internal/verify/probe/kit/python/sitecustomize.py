"""Attaches the lead's probes to pytest and unittest when a check imports them."""
import os
import sys
from importlib.machinery import PathFinder


class AfterImport:
    """Finds the watched modules as usual, and hands each to its probe once it is loaded."""

    watched = {"_pytest.config": "watch_pytest", "unittest.runner": "watch_unittest"}

    def find_spec(self, name, path=None, target=None):
        spec = PathFinder.find_spec(name, path) if name in self.watched else None
        if spec is not None:
            load = spec.loader.exec_module

            def load_and_watch(module):
                load(module)
                getattr(probe, self.watched[name])(module)

            spec.loader.exec_module = load_and_watch
        return spec


if os.environ.get("LEAD_TESTS"):
    import lead_probe as probe
    import lead_script

    sys.meta_path.insert(0, AfterImport())
    lead_script.watch()

# This file hides any other of its name, which must still run.
others = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
hidden = PathFinder.find_spec("sitecustomize", others)
if hidden is not None and hidden.loader is not None:
    hidden.loader.exec_module(sys.modules[__name__])
