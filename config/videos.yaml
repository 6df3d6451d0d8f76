# yaml-language-server: $schema=config.schema.json
# Every search run on real videos with speech, subtitles and on-screen text:
#   snakemake --cores 32 all --configfile config/videos.yaml --config data=FOLDER
# The topics and judgments are model-labelled. No footage is in both parts, and the topics'
# examples come from the training part or from other photos.
data: ../shared/data

collections:
  videos-model-labelled:
    videos:
      - videos/bbb-full-184p.ts
      - videos/bottles.mp4
      - videos/car-park.mp4
      - videos/chair-orig-22-sd-bar.mp4
      - videos/chaplin.mp4
      - videos/city-night.mpg
      - videos/cockatoo.mp4
      - videos/cuts-news.mp4
      - videos/his-girl-friday.mp4
      - videos/nasa-rocket.webm
      - videos/skyline-v2.m4v
      - videos/tos-battle.webm
      - videos/wanna-work-together.mp4
    train:
      - videos/bikes.mp4
      - videos/carphone-pristine.mp4
      - videos/flower.mp4
      - videos/psd-testvideo.mp4
      - videos/skyline-v1.m4v
      - videos/tos-first-100s.mp4
    topics: shipped:videos/topics.xml
    judgments: shipped:videos/judgments.tsv
    examples: .

runs:
  default-search: {}
  best-frame: {}
  CMUBase1: {}
  CMUBase: {}
  CMU1: {}
  CMU-400: {}
  CMU-1000: {}
  CMU-FSD: {}
  CMU-CoRet: {}
  CMU-PX: {}
  waseda: {}
  waseda-phrases: {}
  across-systems: # experts of all three systems, under each fusion rule
    method: search.combination
    experts: {text: 1, pictures: 2, concepts: 1, colour: 0.5}
    fusion: [borda, reciprocal-rank, sum, product]
