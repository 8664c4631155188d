keep-going: true
rerun-incomplete: true
show-failed-logs: true
# The workflow takes a lock of its own, which a killed run does not leave behind.
nolock: true
