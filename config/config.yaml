# yaml-language-server: $schema=config.schema.json
# Every key is explained in docs/reference/configuration.md.

# For a stronger and slower model:
# pictures: {model: google/siglip2-large-patch16-256}

# Replace the sample with your own collection: see docs/guides/experiments.md.
collections:
  sample:
    sample: true
    videos: test
    train: train
    topics: topics.xml
    judgments: judgments.tsv
    concepts: concepts.txt
    labels: labels.tsv
    ontology: ontology.txt
    subjects: subjects.txt
    documents: documents.jsonl
    copies:
      count: 3
      pictures: [pattern, gamma]
      lengths: [3, 4]
      unrelated: carphone_pristine.mp4
      duplicates: duplicates.tsv

# With no `runs`, every named run of runs.yaml that fits a collection is run. For example:
# runs:
#   default-search: {}
#   my-sweep: {base: default-search, appeal_weight: [0, 0.4, 0.9]}
