# From the config's data sets to samples, and from samples to one file of selections each.

ENTROPIES = "scratch/entropies/{dataset}/{batch}.jsonl"
BATCH = "scratch/batches/{dataset}/{batch}.jsonl"


rule make_sample:
    input:
        if_stale(layout.sample_path("{dataset}")),
    output:
        layout.sample_path("{dataset}"),
    log:
        "logs/make_sample/{dataset}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(lambda wildcards: sample_memory_mb(DATASETS[wildcards.dataset])),
        runtime=growing(lambda wildcards: sample_minutes(DATASETS[wildcards.dataset])),
    params:
        task=lambda wildcards: sweep(wildcards).sample_task,
        sources=lambda wildcards: sweep(wildcards).sample_sources,
    message:
        "Making the sample {wildcards.dataset}"
    script:
        "../scripts/make_sample.py"


rule measure_entropy:
    input:
        sample=layout.sample_path("{dataset}"),
        stale=if_from_another_sample(ENTROPIES),
    output:
        ENTROPIES,
    log:
        "logs/measure_entropy/{dataset}/{batch}.log",
    benchmark:
        "logs/measure_entropy/{dataset}/{batch}.tsv"
    conda:
        ENVIRONMENT
    threads: lambda wildcards: entropies(wildcards).threads
    resources:
        mem_mb=growing(lambda wildcards: entropies(wildcards).memory_mb),
        runtime=growing(lambda wildcards: entropies(wildcards).minutes),
    params:
        task=lambda wildcards: sweep(wildcards).entropy_tasks[wildcards.batch],
        sources=lambda wildcards: sweep(wildcards).entropy_sources,
    message:
        "Measuring the entropy of {wildcards.dataset}"
    script:
        "../scripts/measure_entropy.py"


rule solve_batch:
    input:
        sample=layout.sample_path("{dataset}"),
        entropies=lambda wildcards: expand(
            ENTROPIES, dataset=wildcards.dataset, batch=sweep(wildcards).entropies_for(batch(wildcards))
        ),
        stale=if_from_another_sample(BATCH),
    output:
        BATCH,
    log:
        "logs/solve_batch/{dataset}/{batch}.log",
    benchmark:
        "logs/solve_batch/{dataset}/{batch}.tsv"
    conda:
        ENVIRONMENT
    threads: lambda wildcards: batch(wildcards).threads
    resources:
        mem_mb=growing(lambda wildcards: batch(wildcards).memory_mb),
        runtime=growing(lambda wildcards: batch(wildcards).minutes),
    params:
        task=lambda wildcards: sweep(wildcards).batch_tasks[wildcards.batch],
        sources=lambda wildcards: sweep(wildcards).batch_sources,
    message:
        "Solving a batch of {wildcards.dataset}"
    script:
        "../scripts/solve_batch.py"


rule gather_selections:
    input:
        batches=lambda wildcards: expand(BATCH, dataset=wildcards.dataset, batch=sweep(wildcards).batches),
        stale=if_stale(layout.selections_path("{dataset}")),
    output:
        layout.selections_path("{dataset}"),
    log:
        "logs/gather_selections/{dataset}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        task_hash=lambda wildcards: sweep(wildcards).gather_task["task_hash"],
    message:
        "Gathering {output}"
    script:
        "../scripts/gather_selections.py"


rule time_cells:
    input:
        samples=[layout.sample_path(name) for name in DATASETS],
        selections=[layout.selections_path(name) for name in DATASETS],
        stale=rerun_if(lambda wildcards: not upkeep.has_current_timings()),
    output:
        table=layout.TIMES_TABLE,
        figures=plan.timing_figures(),
    log:
        "logs/time_cells.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(2000),
        runtime=growing(30),
    params:
        task=lambda wildcards: plan.timing_task(),
    message:
        "Drawing quality against time"
    script:
        "../scripts/time_cells.py"
