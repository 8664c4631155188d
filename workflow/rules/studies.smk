# One rule for each study and each figure that the studies' folders declare.

for step in plan.studies:
    task, parts = step.task(list(DATASETS)), []
    if step.each_dataset:
        part_task = step.task([])
        part = f"scratch/{step.rule}/{{dataset}}.{part_task['task_hash'][:16]}.pickle"
        parts = expand(part, dataset=plan.parts(step))

        rule:
            name:
                f"{step.rule}_part"
            input:
                unpack(part_inputs(step)),
                stale=if_stale(layout.record_path(step.rule)),
            output:
                part=part,
            log:
                f"logs/{step.rule}/{{dataset}}.log",
            wildcard_constraints:
                dataset="|".join(map(re.escape, plan.parts(step))),
            conda:
                ENVIRONMENT
            threads: step.threads
            resources:
                mem_mb=growing(step.memory_mb),
                runtime=growing(step.minutes),
            params:
                task=part_task,
                sources=study_sources(step),
            message:
                "Running {rule} on {wildcards.dataset}"
            script:
                "../scripts/run_study_part.py"

    rule:
        name:
            step.rule
        input:
            **step.inputs(DATASETS),
            parts=parts,
            stale=if_stale(layout.record_path(step.rule)),
        output:
            tables=step.outputs(),
            record=layout.record_path(step.rule),
        log:
            f"logs/{step.rule}.log",
        benchmark:
            f"logs/{step.rule}.tsv"
        conda:
            ENVIRONMENT
        threads: 1 if step.each_dataset else step.threads
        resources:
            mem_mb=growing(step.memory_mb),
            runtime=growing(step.minutes),
        params:
            task=task,
            sources=study_sources(step),
        message:
            "Running {rule}"
        script:
            "../scripts/run_study.py"


for step in plan.drawings:
    task = step.task()

    rule:
        name:
            step.rule
        input:
            tables=[layout.table_path(table) for table in step.tables],
            stale=if_stale(layout.record_path(step.rule)),
        output:
            others=[path for path in step.outputs() if not path.endswith(".png")],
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
            task=task,
            sources=step.sources(),
        message:
            "Drawing {output.png}"
        script:
            "../scripts/draw_figure.py"
