# Samples, then selections, then tables, then figures. docs/own-code.md says how to add a study.

from pathlib import Path

# A config named on the command line stands alone. Merged, it would inherit stray keys, such as `spacing`.
if Path("config.yaml").exists() and not workflow.overwrite_configfiles:

    configfile: "config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/selections.smk"
include: "workflow/rules/sharded.smk"
include: "workflow/rules/studies.smk"
include: "workflow/rules/paper.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/verdicts.smk"


onstart:
    start_run(log)


onsuccess:
    finish_run(log)


onerror:
    finish_run(log)


if not workflow.modifier.is_main_snakefile():
    if rules.write_report.output.page != layout.REPORT:
        raise WorkflowError("kentropy writes results/ in the working folder, so its module takes no prefix")
    join_callers_handlers()


rule all:
    """Every table and figure."""
    default_target: True
    input:
        rules.judge_all.output,
        rules.judge_all.input,
        plan.result_files(),
        rules.time_cells.output if plan.selection_files() else [],
        manifest_request,
    message:
        "Everything is in results/"


rule sweep:
    """The grid alone: its selections, tables, figures and times."""
    input:
        rules.judge_sweep.output,
        rules.judge_sweep.input,
        rules.time_cells.output if DATASETS else [],
        manifest_request,
    message:
        "The grid is in results/"


rule tables:
    """Every table, and no figure."""
    input:
        rules.judge_tables.output,
        rules.judge_tables.input,
        manifest_request,
    message:
        "The tables are in results/tables/"
