# snakemake --profile workflow/profiles/slurm sweep, or: kentropy run --profile slurm sweep
executor: slurm
jobs: 200
# Each retry asks for twice the memory and time.
retries: 2
latency-wait: 60
# Name your site's partition and account here or on the command line:
# default-resources: {slurm_partition: short, slurm_account: mine}
