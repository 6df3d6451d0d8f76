from snakemake.utils import min_version

min_version("9.20")


include: "rules/common.smk"
include: "rules/job.smk"
include: "rules/shots.smk"
include: "rules/search.smk"
include: "rules/text.smk"
include: "rules/copies.smk"
include: "rules/experiments.smk"


rule all:
    default_target: True
    input:
        paths(plan.libraries),
        RESULTS if plan.runs else [],


onstart:
    explained(download_models, plan.libraries + plan.runs)


onsuccess:
    print(plan.closing_words, file=sys.stderr)
