# A bad data set or a failing claim fails the run here, after everything else has been written.

SAMPLES = [layout.sample_path(name) for name in DATASETS]
SHARDED_RESULTS = [path for name in SHARDED for path in layout.sharded_paths(name)]

for target, results in {
    # The report waits for every result. Naming them all would bury the verdict under their paths.
    "all": [*plan.sample_files(), *plan.sharded_files(), layout.table_path("claims"), layout.REPORT],
    "tables": [
        *plan.sample_files(),
        *plan.sharded_files(),
        *(path for step in plan.studies for path in step.outputs()),
    ],
    "sweep": [*SAMPLES, *map(layout.selections_path, DATASETS), *SHARDED_RESULTS, *plan.topic_files("grid")],
}.items():

    rule:
        name:
            f"judge_{target}"
        input:
            results,
        output:
            touch(f"scratch/{target}.passed"),
        log:
            f"logs/judge_{target}.log",
        retries: 0
        localrule: True
        conda:
            ENVIRONMENT
        message:
            "Looking for bad data sets and failing claims"
        script:
            "../scripts/judge.py"
