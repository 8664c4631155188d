# From a data set's shards to its selections, in three passes. A job of a pass takes a group of shards.

STATE = "scratch/sharded/{dataset}/{state}"
SOURCE, SURVEYED, LEARNT = f"{STATE}/source", f"{STATE}/surveyed/{{group}}", f"{STATE}/learnt"
REDUCED, SOLVED, SCORED = (
    f"{STATE}/{{cells}}/{part}" for part in ("reduced/{group}", "solved/{pool}", "scored/{group}")
)
SHARDED_NAMES = "|".join(map(re.escape, SHARDED))

for name, each in SHARDED.items():
    if workflow.is_main_process:
        methods = f"{', '.join(each.passed_over)} and " * bool(each.passed_over)
        logger.warning(
            f"Data set {name} is in shards, so it is passed over by {methods}the studies that need every row."
        )

# By rule: its module, its inputs, its output, and what it says.
SHARD_STEPS = {
    "open_shards": ("surveying", {"stale": rerun_if(was_left_out)}, SOURCE, "Checking the shards"),
    "survey_shards": ("surveying", {"source": SOURCE}, SURVEYED, "Surveying the shards {wildcards.group}"),
    "learn_shards": (
        "surveying",
        {"source": SOURCE, "surveyed": every_output(SURVEYED)},
        LEARNT,
        "Merging the surveys",
    ),
    "reduce_shards": ("solving", {"learnt": LEARNT}, REDUCED, "Reducing the shards {wildcards.group}"),
    "solve_pool": (
        "solving",
        {"learnt": LEARNT, "reduced": every_output(REDUCED)},
        SOLVED,
        "Solving {wildcards.pool}",
    ),
    "score_shards": (
        "solving",
        {"learnt": LEARNT, "solved": every_output(SOLVED)},
        SCORED,
        "Scoring on the shards {wildcards.group}",
    ),
}

for name, (module, inputs, output, words) in SHARD_STEPS.items():
    logged = output.replace("scratch/sharded", f"logs/{name}")

    rule:
        name:
            name
        input:
            **inputs,
        output:
            output,
        log:
            f"{logged}.log",
        benchmark:
            f"{logged}.tsv"
        wildcard_constraints:
            dataset=SHARDED_NAMES,
            state="[0-9a-f]+",
            cells="[0-9a-f]+",
        conda:
            ENVIRONMENT
        threads: lambda wildcards: sharded(wildcards).threads(wildcards)
        resources:
            mem_mb=growing(lambda wildcards: sharded(wildcards).memory_mb()),
            runtime=growing(lambda wildcards: sharded(wildcards).minutes(wildcards)),
        params:
            call=f"{module}:{name}",
            task=lambda wildcards: sharded(wildcards).task_for(wildcards),
            sources=lambda wildcards: sharded(wildcards).sources,
        message:
            f"{words} of {{wildcards.dataset}}"
        script:
            "../scripts/run_shard_step.py"


rule gather_shards:
    input:
        learnt=every_output(LEARNT),
        solved=every_output(SOLVED),
        scored=every_output(SCORED),
        stale=if_stale(layout.sharded_paths("{dataset}")[0]),
    output:
        layout.sharded_paths("{dataset}"),
    log:
        "logs/gather_shards/{dataset}.log",
    wildcard_constraints:
        dataset=SHARDED_NAMES,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        task=lambda wildcards: sharded(wildcards).task,
        sources=lambda wildcards: sharded(wildcards).sources,
    message:
        "Gathering the selections of {wildcards.dataset}"
    script:
        "../scripts/gather_shards.py"
