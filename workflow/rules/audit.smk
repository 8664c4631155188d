# The report, and the manifest that `kentropy audit` starts from.

from uuid import uuid4

plan.summaries.append(layout.REPORT)
MANIFEST_REQUEST = f"scratch/requests/{uuid4().hex}"


def manifest_request(wildcards):
    """A run's start and end are handled only if some job runs, so upkeep that is due asks for a new file."""
    return MANIFEST_REQUEST if workflow.is_main_process and upkeep.is_due() else NOW


rule request_manifest:
    """The manifest, and nothing outdated in results/. The default profile adds this target to every run."""
    input:
        manifest_request,
    message:
        "The manifest will be written when the run ends"


rule note_request:
    output:
        touch(MANIFEST_REQUEST),
    localrule: True
    message:
        "results/ or its manifest is out of date"


rule write_report:
    input:
        results=lambda wildcards: plan.result_files(),
        stale=if_stale(layout.record_path("write_report")),
    output:
        page=layout.REPORT,
        record=layout.record_path("write_report"),
    log:
        "logs/write_report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        task=lambda wildcards: upkeep.tasks["write_report"],
    message:
        "Writing {output.page}"
    script:
        "../scripts/write_report.py"
