# Whichever of typeset_numbers, typeset_tables and build_paper the config's `paper` section asks for.

for step in plan.paper:

    rule:
        name:
            step.rule
        input:
            results=step.results_read,
            stale=if_stale(layout.record_path(step.rule)),
        output:
            files=step.outputs(),
            record=layout.record_path(step.rule),
        log:
            f"logs/{step.rule}.log",
        retries: 0
        localrule: True
        conda:
            ENVIRONMENT
        params:
            task=step.task(),
            sources=step.sources(),
        message:
            "Writing {output.files}"
        script:
            "../scripts/typeset.py"
