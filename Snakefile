from snakemake.utils import min_version

min_version("9.20")


include: "rules/common.smk"
include: "rules/shots.smk"
include: "rules/search.smk"
include: "rules/copies.smk"


rule all:
    default_target: True
    input:
        plan.targets(),


onstart:
    explained(plan.download_models)


onsuccess:
    print(plan.closing_words, file=sys.stderr)
