# UQMSG at TRECVID 2011: copy detection by multiple feature hashing. See docs/methods/mfh.md.


rule train_hash_functions:
    """Learn hash functions that keep training frames' neighbours in both LBP and HSV."""
    input:
        part=made_by("list_items"),
        lbp=made_by("describe_keyframes_lbp"),
        hsv=made_by("describe_keyframes_hsv"),
    output:
        artifact("hash_functions", ".npz"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **split_needs(4000),
    params:
        settings("bits", "frames", "seed", "neighbours", "alpha", "beta", "gamma"),
    shell:
        script("train_hash_functions")


rule encode_hash_codes:
    """Hash each keyframe of a batch to a binary code."""
    input:
        model=made_by("train_hash_functions"),
        lbp=made_by("describe_keyframes_lbp"),
        hsv=made_by("describe_keyframes_hsv"),
    output:
        artifact("hash_codes", ".npy"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **batch_needs(),
    shell:
        script("encode_hash_codes")


rule describe_queries_lbp_hsv:
    """Find a group of queries' keyframes, and describe them by LBP and HSV."""
    input:
        queries=made_by("render_copy_queries"),
    output:
        artifact("query_histograms", ".npz"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **split_needs(),
    params:
        settings("keyframes"),
    shell:
        script("describe_queries_lbp_hsv")


rule match_hash_codes:
    """Find each query keyframe's nearest reference keyframe by Hamming distance."""
    input:
        part=made_by("list_items"),
        model=made_by("train_hash_functions"),
        codes=made_by("encode_hash_codes"),
        described=each_made_by("describe_queries_lbp_hsv"),
    output:
        artifact("hash_matches", ".json"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **split_needs(2000),
    shell:
        script("match_hash_codes")


rule decide_mfh_copies:
    """Chain the matched keyframes into each query's best candidate."""
    input:
        pairs=made_by("match_hash_codes"),
    output:
        artifact("mfh_copies", ".json"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **split_needs(),
    params:
        settings("max_gap", "votes"),
    shell:
        script("decide_mfh_copies")
