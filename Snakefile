# Samples, then selections, then tables, then figures. docs/contributing.md says how to add a study.

from pathlib import Path

# A config named on the command line stands alone. Merged, it would inherit stray keys, such as `spacing`.
if Path("config.yaml").exists() and not workflow.overwrite_configfiles:

    configfile: "config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/selections.smk"
include: "workflow/rules/studies.smk"
include: "workflow/rules/paper.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/verdicts.smk"


onstart:
    handle_sigterm_on_a_thread()
    claim_folder()
    upkeep.start(forced_work())


onsuccess:
    upkeep.finish()


onerror:
    upkeep.finish()


rule all:
    """Every table and figure."""
    default_target: True
    input:
        rules.judge_all.output,
        rules.judge_all.input,
        plan.result_files(),
        manifest_request,
    message:
        "Everything is in results/"


rule sweep:
    """The grid alone: its selections, tables and maps."""
    input:
        rules.judge_sweep.output,
        rules.judge_sweep.input,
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
