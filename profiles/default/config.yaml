# Paths name their content, so only a missing or older file calls for a job; reinstalling does not.
rerun-triggers: [mtime]
# Jobs rename their outputs into place, so one that exists is complete.
ignore-incomplete: true
# shotdex locks each library itself, with a lock that a killed run cannot leave behind.
nolock: true
scheduler: greedy
# Or each finished job has the inputs of all the thousands that wait looked at again.
scheduler-subsample: 500
show-failed-logs: true
