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
  scoring:
    base: default-search
    context_seconds: [0, 15]
    appeal_weight: [0, 0.4, 0.8]
