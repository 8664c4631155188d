# Validates the config before any job starts, and names what the rule files share.

import json

from snakemake.exceptions import WorkflowError

from kentropy.methods import method_hash
from kentropy.pipeline import layout
from kentropy.pipeline.batches import plan_batches, sample_memory_mb, sample_minutes
from kentropy.pipeline.config import load_schema, resolve_config
from kentropy.pipeline.datasets import index_datasets, recipe, user_files
from kentropy.pipeline.plan import Plan, code_hash

WORKFLOW = Path(workflow.basedir, "workflow")
ENVIRONMENT = str(Path(workflow.basedir, "environment.yml"))

try:
    config.update(resolve_config(config, load_schema(WORKFLOW / "schemas")))
    DATASETS = index_datasets(config["datasets"])
    METHOD_HASHES = {name: method_hash(name) for name in config["grid"]["methods"]}
    BATCHES = {name: plan_batches(entry, config["grid"]) for name, entry in DATASETS.items()}
except ValueError as error:
    raise WorkflowError(str(error)) from None

plan = Plan(config, captions=WORKFLOW / "report")
study, figure = plan.study, plan.figure


wildcard_constraints:
    dataset="|".join(DATASETS),
    batch=r"\d+",


def growing(amount):
    """A resource, or a function of the wildcards that gives it, doubled with each retry."""
    return lambda wildcards, attempt: (amount(wildcards) if callable(amount) else amount) * 2 ** (attempt - 1)


def batch(wildcards):
    return BATCHES[wildcards.dataset][int(wildcards.batch)]


def batch_files(wildcards):
    return expand(
        rules.solve_batch.output, dataset=wildcards.dataset, batch=range(len(BATCHES[wildcards.dataset]))
    )
