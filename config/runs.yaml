# The named runs. A configuration picks them by name, and so does --method.

# Search
default-search:
  method: search.pictures
best-frame: # each shot by its best keyframe alone
  method: search.pictures
  context_seconds: 0
  appeal_weight: 0
