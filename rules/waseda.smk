# Waseda at TRECVID 2016: search by a bank of concepts. See docs/methods/waseda.md.


rule classify_keyframes:
    """Score each keyframe for the classes of an image classifier."""
    input:
        decoded=made_by("detect_shots_and_keyframes"),
        cnn=made_by("pin_model"),
    output:
        artifact("cnn_outputs", ".npy"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    threads: up_to(4)
    resources:
        **batch_needs(1500),
    shell:
        script("classify_keyframes")


rule score_concept_bank:
    """Score each item for every concept of the bank, from 0 to 1."""
    input:
        part=made_by("list_items"),
        sources=each_made_by(
            "classify_keyframes",
            "pin_model",
            "embed_keyframes",
            "prepare_picture_model",
        ),
    output:
        artifact("concept_bank"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **split_needs(2000),
    shell:
        script("score_concept_bank")


rule read_word_vectors:
    """Convert a word2vec file to a form that opens at once."""
    output:
        artifact("given_word_vectors"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **split_needs(6000),
    params:
        settings("path", "state"),
    shell:
        script("read_word_vectors")


rule embed_concept_words:
    """Embed the words of the concepts' names, where no word2vec file is given."""
    input:
        bank=made_by("score_concept_bank"),
        model=made_by("pin_model"),
    output:
        artifact("word_vectors"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    threads: up_to(4)
    resources:
        **split_needs(1500),
    shell:
        script("embed_concept_words")


rule choose_concepts:
    """Choose the concepts that are near to each word of a topic."""
    input:
        topics=supplied(),
        bank=made_by("score_concept_bank"),
        vectors=made_by("read_word_vectors", "embed_concept_words"),
    output:
        artifact("chosen_concepts"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **split_needs(1500),
    params:
        settings("threshold", "phrases", "overrule"),
    shell:
        script("choose_concepts")


rule rank_by_concepts:
    """Rank items by the product of the chosen concepts' scores."""
    input:
        part=made_by("list_items"),
        bank=made_by("score_concept_bank"),
        chosen=made_by("choose_concepts"),
    output:
        artifact("waseda_rankings", ".json"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **split_needs(),
    params:
        settings("pooling", "depth"),
    shell:
        script("rank_by_concepts")
