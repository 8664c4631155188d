# The report, and the manifest that `kentropy audit` starts from.

from uuid import uuid4

from kentropy.pipeline.report import report_task

REPORT_TASK = report_task(config)
plan.summaries.append(layout.REPORT)
# The handlers below run only if some job does, so a folder without a manifest asks for a file that is new.
MANIFEST_REQUEST = f"scratch/requests/{uuid4().hex}"
if not Path(layout.MANIFEST).exists():
    plan.requests.append(MANIFEST_REQUEST)


onsuccess:
    finish_run(REPORT_TASK)


onerror:
    finish_run(REPORT_TASK)


rule request_manifest:
    output:
        touch(MANIFEST_REQUEST),
    localrule: True
    message:
        "The manifest will be written when the run ends"


rule write_report:
    input:
        results=lambda wildcards: plan.result_files(),
        stale=if_stale(layout.record_path("write_report"), REPORT_TASK),
    output:
        page=layout.REPORT,
        record=layout.record_path("write_report"),
    log:
        "logs/write_report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        task=REPORT_TASK,
    message:
        "Writing {output.page}"
    script:
        "../scripts/write_report.py"
