# yaml-language-server: $schema=config.schema.json
# Text-to-video search on MSR-VTT clips:
#   snakemake --cores 32 all --configfile config/msrvtt.yaml --config data=FOLDER
data: ../shared/data

collections:
  msrvtt:
    videos: msrvtt
    unit: video
    measure: R@1
    captions: msrvtt/queries.tsv
    validation:
      captions: msrvtt/captions.tsv

runs:
  default-search: {}
  best-frame: {}
  # The clips are silent and the topics have no examples, which leaves CMU little but screen text.
  CMUBase: {}
  CMU-400: {}
  CMU-CoRet: {}
  waseda: {}
  waseda-phrases: {}
  waseda-cnn: {base: waseda, bank: cnn}
  waseda-threshold:
    base: waseda
    threshold: [0.7, 0.75, 0.8]
    phrases: [false, true]
  scoring:
    base: default-search
    context_seconds: [0, 15]
    appeal_weight: [0, 0.4, 0.9]
