# CMU at TRECVID 2003: search by a panel of experts. See docs/methods/cmu.md.


rule index_shot_texts:
    """Index what is said and written during each item."""
    input:
        part=made_by("list_items"),
        passages=made_by("join_passages"),
    output:
        artifact("shot_text_index"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **split_needs(),
    shell:
        script("index_shot_texts")


rule score_texts_bm25:
    """The text experts: score items by BM25, and share each score with neighbouring shots."""
    input:
        part=made_by("list_items"),
        topics=supplied(),
        index=made_by("index_shot_texts"),
    output:
        artifact("text_scores", ".npz"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **split_needs(),
    shell:
        script("score_texts_bm25")


rule describe_keyframe_appearance:
    """Describe each keyframe by colour moments, Gabor texture and edge directions."""
    input:
        decoded=made_by("detect_shots_and_keyframes"),
    output:
        artifact("appearance", ".npy"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **batch_needs(),
    shell:
        script("describe_keyframe_appearance")


rule describe_example_appearance:
    """Describe the topics' examples in the same way."""
    input:
        topics=supplied(),
    output:
        artifact("example_appearance", ".json"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **split_needs(),
    params:
        settings("keyframes"),
    shell:
        script("describe_example_appearance")


rule score_appearance:
    """The colour, texture and edge experts: similarity to the examples, with negative feedback."""
    input:
        part=made_by("list_items"),
        features=made_by("describe_keyframe_appearance"),
        examples=made_by("describe_example_appearance"),
    output:
        artifact("appearance_scores", ".npz"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **split_needs(2000),
    params:
        settings("trade_off"),
    shell:
        script("score_appearance")


rule detect_faces:
    """Find the frontal faces in each keyframe."""
    input:
        decoded=made_by("detect_shots_and_keyframes"),
    output:
        artifact("faces", ".npy"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **batch_needs(),
    shell:
        script("detect_faces")


rule score_faces_and_anchors:
    """The face and anchor experts: the area of faces, and how often a set-up returns."""
    input:
        part=made_by("list_items"),
        boxes=made_by("detect_faces"),
        features=made_by("describe_keyframe_appearance"),
    output:
        artifact("face_and_anchor_scores", ".npz"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **split_needs(),
    shell:
        script("score_faces_and_anchors")


rule detect_commercials:
    """The commercial expert: quick cutting between black frames."""
    input:
        part=made_by("list_items"),
        decoded=made_by("detect_shots_and_keyframes"),
    output:
        artifact("commercial_scores", ".npz"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **split_needs(),
    shell:
        script("detect_commercials")


rule project_eigenfaces:
    """Learn a split's eigenfaces, and project its faces onto them."""
    input:
        part=made_by("list_items"),
        boxes=made_by("detect_faces"),
    output:
        artifact("eigenfaces", ".npz"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **split_needs(2000),
    shell:
        script("project_eigenfaces")


rule match_faces:
    """The face-matching expert: distance to the faces in a topic's examples."""
    input:
        part=made_by("list_items"),
        gallery=made_by("project_eigenfaces"),
        topics=supplied(),
    output:
        artifact("face_match_scores", ".npz"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **split_needs(),
    params:
        settings("keyframes"),
    shell:
        script("match_faces")


rule weigh_by_query_type:
    """Give each topic the paper's weights for its type of query."""
    input:
        topics=supplied(),
    output:
        artifact("query_type_weights"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **split_needs(),
    params:
        settings("experts", "types", "table"),
    shell:
        script("weigh_by_query_type")


rule weigh_by_judgments:
    """Learn each topic's weights from judgments of the development split."""
    input:
        part=made_by("list_items"),
        topics=supplied(),
        judgments=made_by("withhold_answers"),
        start=made_by("weigh_by_query_type"),
        experts=each_made_by(
            "score_texts_bm25",
            "score_appearance",
            "score_faces_and_anchors",
            "detect_commercials",
            "match_faces",
            "rank_by_keyframes",
            "rank_by_concepts",
        ),
    output:
        artifact("supervised_weights"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **split_needs(2000),
    params:
        settings("rule"),
    shell:
        script("weigh_by_judgments")


rule weigh_by_co_retrieval:
    """Learn each topic's weights with the text expert's best hits taken as relevant."""
    input:
        part=made_by("list_items"),
        topics=supplied(),
        start=made_by("weigh_by_query_type"),
        experts=each_made_by(
            "score_texts_bm25",
            "score_appearance",
            "score_faces_and_anchors",
            "detect_commercials",
            "match_faces",
            "rank_by_keyframes",
            "rank_by_concepts",
        ),
    output:
        artifact("co_retrieval_weights"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **split_needs(2000),
    params:
        settings("rule", "lead"),
    shell:
        script("weigh_by_co_retrieval")


rule fuse_experts:
    """Fuse the experts' lists under the weights, or rerank the text expert's best hits."""
    input:
        part=made_by("list_items"),
        topics=supplied(),
        weights=made_by(
            "weigh_by_query_type", "weigh_by_judgments", "weigh_by_co_retrieval"
        ),
        experts=each_made_by(
            "score_texts_bm25",
            "score_appearance",
            "score_faces_and_anchors",
            "detect_commercials",
            "match_faces",
            "rank_by_keyframes",
            "rank_by_concepts",
        ),
    output:
        artifact("cmu_rankings", ".json"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **split_needs(2000),
    params:
        settings("weights", "rule", "rerank", "lead", "depth"),
    shell:
        script("fuse_experts")
