# Concept tags: the default.


rule measure_keyframe_motion:
    """Measure the optical flow around each keyframe, net of the camera's own."""
    input:
        decoded=made_by("detect_shots_and_keyframes"),
    output:
        artifact("motion", ".npy"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **batch_needs(),
    shell:
        script("measure_keyframe_motion")


rule embed_concept_names:
    """Embed the concepts' names, and those of the concepts that bear on them."""
    input:
        concepts=supplied(),
        ontology=supplied(),
        model=made_by("prepare_picture_model"),
    output:
        artifact("concept_vectors", ".npz"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    threads: up_to(4)
    resources:
        **split_needs(1500),
    shell:
        script("embed_concept_names")


rule tag_shots:
    """Rank a split's items for each concept, as `shotdex tags` does."""
    input:
        part=made_by("list_items"),
        pictures=made_by("embed_keyframes"),
        embedded=made_by("embed_concept_names"),
        train=made_by("list_items"),
        labels=made_by("withhold_answers"),
        colours=made_by("describe_keyframes_hsv"),
        speeds=made_by("measure_keyframe_motion"),
        passages=made_by("join_passages"),
    output:
        artifact("tag_rankings", ".json"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **split_needs(3000),
    params:
        settings("switches", "depth"),
    shell:
        script("tag_shots")
