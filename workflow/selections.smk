# From the config's data sets to samples, and from samples to one file of selections each.


rule make_sample:
    input:
        sample_inputs,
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
    message:
        "Making the sample {wildcards.dataset}"
    script:
        "scripts/make_sample.py"


rule solve_batch:
    input:
        sample=layout.sample_path("{dataset}"),
    output:
        "scratch/batches/{dataset}/{batch}.jsonl",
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
    message:
        "Solving a batch of {wildcards.dataset}"
    script:
        "scripts/solve_batch.py"


rule gather_selections:
    input:
        unpack(gather_inputs),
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
        "scripts/gather_selections.py"
