"""Snakemake's own command, without its wait at exit."""

import sys
import threading

from snakemake.cli import main

if __name__ == "__main__":
    sys.argv[0] = "snakemake"
    try:
        main()
    finally:
        # The scheduler leaves a one-second timer running, and Python would wait for it.
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer):
                thread.cancel()
