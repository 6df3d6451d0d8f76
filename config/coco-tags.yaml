# yaml-language-server: $schema=config.schema.json
# Concept tags on COCO photos, whose labels are complete:
#   snakemake --cores 32 all --configfile config/coco-tags.yaml --config data=FOLDER
data: ../shared/data

text: {screen_text: false}

collections:
  coco:
    videos: coco/img
    parts: coco/images.tsv
    labels: coco/labels.tsv

runs:
  default-tags: {}
  tags-by-name: {}
  ljgl-1: {}
  lbp-vote: {}
