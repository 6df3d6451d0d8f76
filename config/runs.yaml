# The named runs. A configuration picks them by name, and so does --method.

# Search
default-search:
  method: search.pictures
best-frame: # each shot by its best keyframe alone
  method: search.pictures
  context_seconds: 0
  appeal_weight: 0

# CMU at TRECVID 2003: see docs/cmu.md
CMUBase1:
  method: search.combination
  experts: {spoken: 1}
  xml: {kind: manual, condition: 1}
CMUBase:
  method: search.combination
  experts: {text: 1}
  xml: {kind: manual}
CMU-400:
  base: CMUBase
  experts: {face: 1, anchor: 1, colour: 1, edge: 1}
  weights: query-type
  rerank: 400
CMU1:
  base: CMU-400
  rerank: 200
CMU-CoRet:
  base: CMU-400
  experts: {texture: 1, commercial: 1}
  weights: co-retrieval
CMU-FSD:
  base: CMU-CoRet
  weights: supervised
CMU-1000:
  base: CMU-FSD
  rerank: 1000
CMU-PX:
  base: CMU-FSD
  experts: {face-match: 2}

# Waseda at TRECVID 2016: see docs/waseda.md
waseda:
  method: search.waseda
waseda-phrases: # a transitive verb chooses concepts together with its object
  base: waseda
  phrases: true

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
