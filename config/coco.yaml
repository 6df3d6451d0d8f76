# yaml-language-server: $schema=config.schema.json
# Text-to-picture search on COCO photos:
#   snakemake --cores 32 all --configfile config/coco.yaml --config data=FOLDER
data: ../shared/data

collections:
  coco:
    videos: coco/img
    validation: 0.4
    measure: R@1
    captions: coco/captions.tsv

runs:
  default-search: {}
  best-frame: {}
  scoring:
    base: default-search
    appeal_weight: [0, 0.4, 0.9]
