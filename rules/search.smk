# Search by words and examples: the default and its baseline.


rule build_search_index:
    """Arrange the vectors of all the library's keyframes for search."""
    input:
        shots=made_by("join_shot_table"),
        pictures=made_by("embed_keyframes"),
        model=made_by("prepare_picture_model"),
    output:
        artifact("search"),
    log:
        LOG,
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        **needs(1500, mb_per_hour=2, minutes_per_hour=0.05),
    shell:
        script("build_search_index")


rule embed_topics:
    """Embed each topic's words and examples."""
    input:
        topics=supplied(),
        model=made_by("prepare_picture_model"),
    output:
        artifact("topic_vectors", ".npz"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    threads: up_to(4)
    resources:
        **split_needs(1500),
    params:
        settings("keyframes"),
    shell:
        script("embed_topics")


rule index_split_pictures:
    """Build the same search index for the keyframes of one split."""
    input:
        part=made_by("list_items"),
        vectors=made_by("embed_keyframes"),
        model=made_by("prepare_picture_model"),
    output:
        artifact("split_search_index"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **split_needs(2000),
    params:
        settings("context_seconds"),
    shell:
        script("index_split_pictures")


rule search_shots:
    """Rank a split's items by pictures and text, as `shotdex search` does."""
    input:
        index=made_by("index_split_pictures"),
        topics=supplied(),
        embedded=made_by("embed_topics"),
        text=made_by("build_text_index"),
    output:
        artifact("search_rankings", ".json"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **split_needs(2000),
    params:
        settings("appeal_weight", "moments", "depth"),
    shell:
        script("search_shots")


rule rank_by_keyframes:
    """Rank a split's items by their keyframes alone, as a baseline."""
    input:
        part=made_by("list_items"),
        topics=supplied(),
        pictures=made_by("embed_keyframes"),
        embedded=made_by("embed_topics"),
    output:
        artifact("keyframe_rankings", ".json"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **split_needs(2000),
    params:
        settings("context_seconds", "appeal_weight", "depth"),
    shell:
        script("rank_by_keyframes")
