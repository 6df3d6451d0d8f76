# yaml-language-server: $schema=config.schema.json
# Subject labels on TED talks:
#   snakemake --cores 32 all --configfile config/talks.yaml --config data=FOLDER
data: ../shared/data

collections:
  talks:
    documents: talks/docs.jsonl
    subjects: talks/labels.tsv

runs:
  default-subjects: {}
  trained-subjects: {}
  CUT1: {}
  CUT2: {}
  CUT3: {}
  CUT4: {}
  CUT5: {}
  CUT6: {}
  CUT7: {}
  CUT8: {}
  CUT9: {}
  CUT10: {}
  CUT11: {}
  CUT12: {}
  CUT13: {}
  CUT14: {}
  CUT15: {}
