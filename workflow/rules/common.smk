# Validates the config before any job starts, and names what the rule files share.

import re
from uuid import uuid4

from snakemake.exceptions import WorkflowError
from snakemake.settings.types import DeploymentMethod

from kentropy.datasets.recipes import is_available
from kentropy.runtime.errors import InputError
from kentropy.store import layout
from kentropy.store.outside import without_absolute_paths
from kentropy.pipeline.batches import sample_memory_mb, sample_minutes
from kentropy.pipeline.claiming import claim_folder, handle_sigterm_on_a_thread
from kentropy.pipeline.config import check_file, load_schema, resolve_config
from kentropy.pipeline.plan import Plan
from kentropy.pipeline.sharded.sweep import ShardedSweep
from kentropy.pipeline.sweep import Sweep
from kentropy.pipeline.upkeep import Upkeep

if DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method:
    from kentropy.pipeline.conda import write_environment

    ENVIRONMENT = write_environment()
else:
    ENVIRONMENT = str(layout.workflow_home() / "environment.yml")

try:
    for path in workflow.configfiles:
        check_file(path)
    config.update(without_absolute_paths(resolve_config(config, load_schema())))
    for entry in [entry for entry in config["datasets"] if not is_available(entry)]:
        logger.warning(f"Data set {entry['name']} is left out, since RDKit is not installed.")
        config["datasets"].remove(entry)
    plan = Plan(config)
    DATASETS = plan.datasets
    SWEEPS = {name: Sweep(entry, config["grid"]) for name, entry in DATASETS.items()}
    SHARDED = {name: ShardedSweep(entry, config["grid"]) for name, entry in plan.sharded.items()}
except InputError as error:
    raise WorkflowError(str(error)) from None

upkeep = Upkeep(plan, SWEEPS, SHARDED)

# An input that is younger than every result. It is Snakemake's own folder, which a dry run writes to as well.
NOW = ".snakemake"
Path(NOW).mkdir(exist_ok=True)
Path(NOW).touch()
MANIFEST_REQUEST = f"scratch/requests/{uuid4().hex}"


wildcard_constraints:
    dataset="|".join(map(re.escape, DATASETS)),
    batch="[0-9a-f]+",


def growing(amount):
    """A resource, or a function of the wildcards that gives it, doubled with each retry."""
    return lambda wildcards, attempt: (amount(wildcards) if callable(amount) else amount) * 2 ** (attempt - 1)


def rerun_if(is_stale):
    """An input that reruns a job if a function of its wildcards finds its output stale.

    Only the main process decides what runs, so the jobs on a cluster are spared the reading that this takes.
    """
    return lambda wildcards: NOW if workflow.is_main_process and is_stale(wildcards) else ancient(NOW)


def if_stale(result):
    return rerun_if(lambda wildcards: not upkeep.is_current(result.format(**wildcards)))


def if_from_another_sample(batch):
    return rerun_if(
        lambda wildcards: upkeep.is_from_another_sample(wildcards.dataset, batch.format(**wildcards))
    )


def manifest_request(wildcards):
    """A run's start and end are handled only if some job runs, so upkeep that is due asks for a new file."""
    return MANIFEST_REQUEST if workflow.is_main_process and upkeep.is_due() else NOW


def forced_work():
    """The rule and data set of each job that `--forceall` or `--forcerun` names, as its work is kept."""
    forced = set()
    for job in workflow.dag.needrun_jobs():
        if workflow.dag.reason(job).forced and (name := job.wildcards.get("dataset")):
            # A module's caller may have renamed the rules.
            kept_by_family = [rule for rule in ("solve_batch", "measure_entropy") if rule in job.rule.name]
            forced.add((kept_by_family[0], SWEEPS[name].family) if kept_by_family else (job.rule.name, name))
    return forced


def start_run(log):
    handle_sigterm_on_a_thread()
    claim_folder()
    upkeep.start(forced_work())


def finish_run(log):
    upkeep.finish()


def join_callers_handlers():
    """Snakemake ignores a module's handlers, and has no public way to add to those of its caller."""
    for name, ours in {"_onstart": start_run, "_onsuccess": finish_run, "_onerror": finish_run}.items():
        theirs = getattr(workflow, name)
        setattr(workflow, name, lambda log, ours=ours, theirs=theirs: (ours(log), theirs(log)))


def sweep(wildcards):
    return SWEEPS[wildcards.dataset]


def batch(wildcards):
    return sweep(wildcards).batches[wildcards.batch]


def entropies(wildcards):
    return sweep(wildcards).entropies[wildcards.batch]


def part_inputs(step):
    parts = plan.parts(step)
    return lambda wildcards: step.inputs(parts[wildcards.dataset])


def study_sources(step):
    """A study that is given samples may call their kernels."""
    kernels = [each.kernel_sources for each in SWEEPS.values() if step.samples]
    return lambda wildcards: {
        path: digest for files in [step.sources(), *kernels] for path, digest in files.items()
    }


def sharded(wildcards):
    return SHARDED[wildcards.dataset]


def every_output(pattern):
    """The outputs of all the jobs of an earlier step."""

    def outputs(wildcards):
        plan = sharded(wildcards)
        known = {"state": wildcards.get("state") or plan.state, "cells": plan.cells_hash}
        parts = {"group": plan.groups} if "{group}" in pattern else {}
        parts |= {"pool": plan.pools} if "{pool}" in pattern else {}
        paths = expand(pattern, dataset=wildcards.dataset, **known, **parts)
        return paths if parts else paths[0]

    return outputs


def was_left_out(wildcards):
    return upkeep.was_left_out(layout.sharded_paths(wildcards.dataset)[0])
