# Validates the config before any job starts, and names what the rule files share.

import sys

from snakemake.exceptions import WorkflowError

from kentropy.pipeline import layout
from kentropy.pipeline.batches import sample_memory_mb, sample_minutes
from kentropy.pipeline.config import check_file, load_schema, resolve_config
from kentropy.pipeline.datasets import index_datasets, user_files
from kentropy.pipeline.manifest import write_manifest
from kentropy.pipeline.plan import Plan
from kentropy.pipeline.sweep import Sweep
from kentropy.pipeline.upkeep import claim_folder, is_left_out, set_aside_removed, stored_task_hash
from kentropy.pipeline.verdict import failures

WORKFLOW = Path(workflow.basedir, "workflow")
ENVIRONMENT = str(Path(workflow.basedir, "environment.yml"))

try:
    for path in workflow.configfiles:
        check_file(path)
    config.update(resolve_config(config, load_schema(WORKFLOW / "schemas")))
    DATASETS = index_datasets(config["datasets"])
    SWEEPS = {name: Sweep(entry, config["grid"]) for name, entry in DATASETS.items()}
except ValueError as error:
    raise WorkflowError(str(error)) from None

plan = Plan(config, captions=WORKFLOW / "report")
study, figure = plan.study, plan.figure


wildcard_constraints:
    dataset="|".join(DATASETS),
    batch="[0-9a-f]+",


def growing(amount):
    """A resource, or a function of the wildcards that gives it, doubled with each retry."""
    return lambda wildcards, attempt: (amount(wildcards) if callable(amount) else amount) * 2 ** (attempt - 1)


def if_stale(result, task):
    """An input that reruns a result made by other code or parameters, even when .snakemake/ has been lost.

    That folder is younger than every result: it is either new, or was touched when the last run ended.
    """
    return ancient(".snakemake") if stored_task_hash(result) == task["task_hash"] else ".snakemake"


def finish_run(report_task):
    """Failures are repeated here, since other output may have pushed them out of view."""
    Path(".snakemake").touch()  # See if_stale.
    for failure in failures(write_manifest(plan, SWEEPS, report_task)):
        print(failure, file=sys.stderr)


def sweep(wildcards):
    return SWEEPS[wildcards.dataset]


def batch(wildcards):
    return sweep(wildcards).batches[wildcards.batch]


def sample_inputs(wildcards):
    """Files count by their content, which is in the task. What stopped a data set may have been put right."""
    sample = layout.sample_path(wildcards.dataset)
    stale = ".snakemake" if is_left_out(sample) else if_stale(sample, sweep(wildcards).sample_task)
    return [*map(ancient, user_files(DATASETS[wildcards.dataset])), stale]


def gather_inputs(wildcards):
    return {
        "batches": expand(
            rules.solve_batch.output, dataset=wildcards.dataset, batch=sweep(wildcards).batches
        ),
        "stale": if_stale(layout.selections_path(wildcards.dataset), sweep(wildcards).gather_task),
    }
