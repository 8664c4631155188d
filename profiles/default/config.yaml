keep-going: true
rerun-incomplete: true
show-failed-logs: true
# The workflow takes a lock of its own, which a killed run does not leave behind.
nolock: true
# The workflow judges code and parameters by their content. Snakemake would go by the dates of scripts.
rerun-triggers: [mtime]
# This also makes it a target, whatever else is asked for.
prioritize: [request_manifest]
