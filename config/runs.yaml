# The named runs. A configuration picks them by name, and so does --method.

# Search
default-search:
  method: search.pictures
best-frame: # each shot by its best keyframe alone
  method: search.pictures
  context_seconds: 0
  appeal_weight: 0

# Copies
default-copies:
  method: copies.default
mfh-nofa: # UQMSG.m.nofa.mfh
  method: copies.mfh
  profile: nofa
  threshold: 0.75
mfh-balanced: # UQMSG.m.balanced.mfh
  method: copies.mfh
  profile: balanced
  threshold: 0.5
