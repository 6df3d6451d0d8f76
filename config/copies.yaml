# yaml-language-server: $schema=config.schema.json
# Copy detection on edited excerpts of real videos, with hashes learnt on unrelated web video:
#   snakemake --cores 32 all --configfile config/copies.yaml --config data=FOLDER
data: ../shared/data

collections:
  videos:
    videos: videos
    train: msrvtt
    copies:
      count: 18
      duplicates: [videos/manifest.tsv, videos/copies.tsv]

runs:
  default-copies: {}
  mfh-nofa: {}
  mfh-balanced: {}
