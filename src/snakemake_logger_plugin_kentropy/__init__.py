"""Hands Snakemake's log records to the console of `kentropy run`. Snakemake finds a logger by this name."""

from logging import LogRecord

from snakemake_interface_logger_plugins.base import LogHandlerBase


class LogHandler(LogHandlerBase):
    writes_to_stream = has_filter = has_formatter = True
    writes_to_file = needs_rulegraph = False

    def __post_init__(self) -> None:
        # Imported late, since Snakemake loads every installed plugin for any workflow.
        from kentropy.cli.console import Console

        self._console = Console()

    def emit(self, record: LogRecord) -> None:
        self._console.show(record)

    def flush(self) -> None:
        self._console.finish()
