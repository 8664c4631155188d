# From the config's data sets to samples, and from samples to one file of selections each.


rule make_sample:
    input:
        lambda wildcards: user_files(DATASETS[wildcards.dataset]),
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
        recipe=lambda wildcards: recipe(DATASETS[wildcards.dataset]),
        source_hash=code_hash("kentropy.datasets.build"),
    script:
        "scripts/make_sample.py"


rule solve_batch:
    input:
        sample=layout.sample_path("{dataset}"),
    output:
        "scratch/batches/{dataset}/{batch}.jsonl",
    log:
        "logs/solve_batch/{dataset}/{batch}.log",
    conda:
        ENVIRONMENT
    threads: lambda wildcards: batch(wildcards).threads
    resources:
        mem_mb=growing(lambda wildcards: batch(wildcards).memory_mb),
        runtime=growing(lambda wildcards: batch(wildcards).minutes),
    params:
        cells=lambda wildcards: json.dumps(batch(wildcards).cells),
        method_hashes=METHOD_HASHES,
        source_hash=code_hash("kentropy.pipeline.solve"),
    script:
        "scripts/solve_batch.py"


rule gather_selections:
    input:
        batch_files,
    output:
        layout.selections_path("{dataset}"),
    log:
        "logs/gather_selections/{dataset}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        source_hash=code_hash("kentropy.pipeline.solve"),
    script:
        "scripts/gather_selections.py"
