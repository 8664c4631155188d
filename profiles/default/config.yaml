keep-going: true
rerun-incomplete: true
show-failed-logs: true
