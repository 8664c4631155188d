"""What the Snakemake workflow needs: its config, its plan and the body of each job. Imports no Snakemake."""
