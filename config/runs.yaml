# The named runs. A configuration picks them by name, and so does --method.

# Search
default-search:
  method: search.fused
best-frame: # each shot by its best keyframe alone
  method: search.pictures
  context_seconds: 0
  appeal_weight: 0

# CMU at TRECVID 2003: see docs/methods/cmu.md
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

# Waseda at TRECVID 2016: see docs/methods/waseda.md
waseda:
  method: search.waseda
waseda-phrases: # a transitive verb chooses concepts together with its object
  base: waseda
  phrases: true

# Tags
default-tags:
  method: tags.default
tags-by-name: {base: default-tags, labels: false}
tags-one-keyframe: {base: default-tags, all_keyframes: false}
tags-no-motion: {base: default-tags, motion: false}
tags-no-mentions: {base: default-tags, mentions: false}
tags-no-ontology: {base: default-tags, ontology: false}

# UQMSG at TRECVID 2011, and its baseline: see docs/methods/ljgl.md
ljgl-1: {method: tags.ljgl, neighbours: 50, sparsity: 0.02, gamma: 0.1}
ljgl-2: {method: tags.ljgl, neighbours: 150, sparsity: 0.1, gamma: 0.1}
ljgl-3: {method: tags.ljgl, neighbours: 50, sparsity: 0.02, gamma: 0}
ljgl-4: {method: tags.ljgl, neighbours: 50, sparsity: 0.1, gamma: 2}
ljgl-neural: {base: ljgl-1, features: neural, regions: 3}
lbp-vote: {method: tags.vote, neighbours: 200, decay: 0.5}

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

# Subjects
default-subjects:
  method: subjects.default
trained-subjects:
  method: subjects.default
  train: true
CUT1: {method: subjects.chemnitz, field: asr, expand: false, limit: 1}
CUT2: {method: subjects.chemnitz, field: asr, expand: true, limit: none}
CUT3: {method: subjects.chemnitz, field: asr, expand: true, limit: 1}
CUT4: {method: subjects.chemnitz, field: meta, expand: false, limit: 1}
CUT5: {method: subjects.chemnitz, field: meta, expand: true, limit: none}
CUT6: {method: subjects.chemnitz, field: meta, expand: true, limit: 1}
CUT7: {method: subjects.chemnitz, field: meta, expand: true, limit: 2}
CUT8: {method: subjects.chemnitz, field: meta, expand: true, limit: 3}
CUT9: {method: subjects.chemnitz, field: meta, expand: true, limit: auto}
CUT10: {method: subjects.chemnitz, field: both, expand: false, limit: 1}
CUT11: {method: subjects.chemnitz, field: both, expand: true, limit: none}
CUT12: {method: subjects.chemnitz, field: both, expand: true, limit: 1}
CUT13: {method: subjects.chemnitz, field: both, expand: true, limit: 2}
CUT14: {method: subjects.chemnitz, field: both, expand: true, limit: 3}
CUT15: {method: subjects.chemnitz, field: both, expand: true, limit: auto}
