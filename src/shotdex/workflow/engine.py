"""Snakemake as `shotdex index` runs it: quick to start, and gone when the command is.

Its arguments arrive as a line of JSON on standard input, which stays open while it is wanted.
"""

import gc
import json
import os
import pkgutil
import signal
import sys
import threading


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    arguments = json.loads(sys.stdin.readline())
    threading.Thread(target=_interrupt_when_input_ends, daemon=True).start()

    gc.disable()  # imports make no garbage
    if arguments[arguments.index("--profile") + 1] == "none":
        _leave_out_plugins()
    from snakemake.cli import args_to_api, parse_args

    parser, parsed = parse_args(arguments)
    gc.freeze()
    gc.enable()
    succeeded = args_to_api(parsed, parser)
    sys.stdout.flush()
    os._exit(0 if succeeded else 1)  # taking the interpreter apart only costs time


def _interrupt_when_input_ends() -> None:
    os.read(0, 1)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)


def _leave_out_plugins() -> None:
    """Snakemake imports all that are installed. Slurm's loads pandas and calls the cluster."""
    listed = pkgutil.iter_modules
    pkgutil.iter_modules = lambda path=None, prefix="": listed(path or [], prefix)


if __name__ == "__main__":
    main()
