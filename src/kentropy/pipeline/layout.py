"""Where each result is kept, relative to the working folder."""

FORMAT_VERSION = 1
FIGURE_FORMATS = ("pdf", "svg", "png")
PAPER_FORMATS = ("md", "tex")


def sample_path(dataset: str) -> str:
    return f"results/samples/{dataset}.npz"


def selections_path(dataset: str) -> str:
    return f"results/selections/{dataset}.jsonl"


def table_path(table: str, suffix: str = "csv") -> str:
    return f"results/tables/{table}.{suffix}"


def figure_path(figure: str, suffix: str) -> str:
    return f"results/figures/{figure}.{suffix}"


def record_path(rule: str) -> str:
    return f"results/provenance/{rule}.json"
