"""Notices when the code under test ends a script of assertions before it is through."""
import atexit
import builtins
import os
import sys

import lead_probe as probe


def watch():
    source = main_source()
    if source is None:
        return
    real_import, real_exit = builtins.__import__, os._exit
    main = []  # the script's frame, once it has imported something

    def cut_short():
        if probe.depth == 0:
            probe.log("start", suite="the code under test exited")

    def watched_import(name, *args, **kwargs):
        caller = sys._getframe().f_back
        if not main and is_main(caller):
            main.append(caller)
        try:
            return real_import(name, *args, **kwargs)
        except SystemExit:
            cut_short()
            raise

    def watched_exit(status):
        if os.getpid() == probe.OWNER and not is_main(sys._getframe().f_back):
            cut_short()
        real_exit(status)

    def at_exit():
        # A script with no exit of its own must reach its end, or raise.
        if main and not hasattr(sys, "last_value") and not any(word in source.lower() for word in ("exit", "main", "quit")):
            import opcode

            if not opcode.opname[main[0].f_code.co_code[main[0].f_lasti]].startswith("RETURN"):
                cut_short()

    builtins.__import__, os._exit = watched_import, watched_exit
    atexit.register(at_exit)


def is_main(frame):
    return frame is not None and frame.f_globals.get("__name__") == "__main__"


def main_source():
    """Returns the text of the script if it makes assertions, as far as that can be known."""
    words = getattr(sys, "orig_argv", [""] + sys.argv)[1:]
    first = next((word for word in words if word == "-" or not word.startswith("-")), "")
    if first in ("-", "unittest"):
        return "exit"  # its text is not to be had, and may well exit
    if os.path.basename(first).startswith(("test", "check", "verify")) or first.endswith("_test.py"):
        if os.path.isfile(first):
            with open(first, errors="replace") as script:
                first = script.read()
    return first if "assert" in first else None
