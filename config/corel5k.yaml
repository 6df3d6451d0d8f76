# yaml-language-server: $schema=config.schema.json
# Concept tags on Corel photos:
#   snakemake --cores 32 all --configfile config/corel5k.yaml --config data=FOLDER
data: ../shared/data

text: {screen_text: false} # photos have no text worth reading

collections:
  corel5k:
    videos: corel5k/img
    parts: corel5k/images.tsv
    validation: 0.3
    concepts: corel5k/concepts.tsv
    labels: corel5k/labels.tsv

runs:
  default-tags: {}
  tags-by-name: {}
  ljgl-1: {}
  ljgl-2: {}
  ljgl-3: {}
  ljgl-4: {}
  ljgl-neural: {}
  lbp-vote: {}
  neural-vote: {base: lbp-vote, features: neural}
  vote:
    base: lbp-vote
    neighbours: [10, 50, 200]
    decay: [0, 0.5, 1]
  ljgl:
    method: tags.ljgl
    sparsity: [0.02, 0.1, 0.4]
    gamma: [0, 0.1, 2]
  dictionary:
    method: tags.ljgl
    neighbours: [20, 50, 100, 150]
