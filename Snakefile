# Samples, then selections, then tables, then figures. docs/contributing.md says how to add a study.

from pathlib import Path

if Path("config.yaml").exists():

    configfile: "config.yaml"


include: "workflow/common.smk"
include: "workflow/selections.smk"


for rule_file in sorted(Path(WORKFLOW, "rules").glob("*.smk")):
    plan.topic = rule_file.stem

    include: rule_file


include: "workflow/studies.smk"
include: "workflow/verdicts.smk"


onstart:
    claim_folder()
    Path(layout.MANIFEST).unlink(missing_ok=True)


rule all:
    """Every table and figure."""
    default_target: True
    input:
        rules.judge_all.output,
        rules.judge_all.input,
        plan.requests,
    message:
        "Everything is in results/"


rule sweep:
    """The grid alone: its selections, tables and maps."""
    input:
        rules.judge_sweep.output,
        rules.judge_sweep.input,
        plan.requests,
    message:
        "The grid is in results/"


rule tables:
    """Every table, and no figure."""
    input:
        [study.outputs() for study in plan.studies],
