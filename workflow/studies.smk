# One rule for each study and each figure that the files in rules/ declare.

for step in plan.studies:
    if step.each_dataset:
        part = f"scratch/{step.name}/{{dataset}}.pickle"
        inputs = {"parts": expand(part, dataset=DATASETS)}

        rule:
            name:
                f"{step.rule}_part"
            input:
                **step.inputs(["{dataset}"]),
            output:
                part=part,
            log:
                f"logs/{step.rule}/{{dataset}}.log",
            conda:
                ENVIRONMENT
            threads: step.threads
            resources:
                mem_mb=growing(step.memory_mb),
                runtime=growing(step.minutes),
            params:
                task=step.task(),
            script:
                "scripts/run_study_part.py"

    else:
        inputs = {"parts": []}

    rule:
        name:
            step.rule
        input:
            **step.inputs(DATASETS),
            **inputs,
        output:
            tables=step.outputs(),
            record=layout.record_path(step.rule),
        log:
            f"logs/{step.rule}.log",
        conda:
            ENVIRONMENT
        threads: 1 if step.each_dataset else step.threads
        resources:
            mem_mb=growing(step.memory_mb),
            runtime=growing(step.minutes),
        params:
            task=step.task(),
        script:
            "scripts/run_study.py"


for step in plan.drawings:

    rule:
        name:
            step.rule
        input:
            [layout.table_path(table) for table in step.tables],
        output:
            pdf=layout.figure_path(step.name, "pdf"),
            svg=layout.figure_path(step.name, "svg"),
            png=report(layout.figure_path(step.name, "png"), caption=str(step.caption), category=step.topic),
            record=layout.record_path(step.rule),
        log:
            f"logs/{step.rule}.log",
        conda:
            ENVIRONMENT
        resources:
            mem_mb=growing(1000),
            runtime=growing(10),
        params:
            task=step.task(),
        script:
            "scripts/draw_figure.py"
