# Shots and keyframes, which everything else is made from.


rule detect_shots_and_keyframes:
    """Decode a batch once, for its shot boundaries, keyframes and the samples that copies need."""
    output:
        artifact("decoded", ".sqlite"),
    log:
        LOG,
    priority: 1
    conda:
        ENVIRONMENT
    threads: decoders
    resources:
        **decoding_needs(),
    params:
        settings("size", "min_gap", "max_gap"),
    shell:
        script("detect_shots_and_keyframes", pooled=True)


rule join_shot_table:
    """Join the batches into one table of every video's shots and keyframes."""
    input:
        decoded=made_by("detect_shots_and_keyframes"),
    output:
        artifact("shots", ".sqlite"),
    log:
        LOG,
    priority: 1
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **needs(500, mb_per_hour=0.5),
    shell:
        script("join_shot_table")
