# The report, and the manifest that `kentropy audit` starts from.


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
