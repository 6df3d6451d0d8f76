# Chemnitz at VideoCLEF 2009: subject labels as retrieval. See docs/methods/chemnitz.md.


rule expand_subject_queries:
    """Turn each subject into a query, with its translation and its synonyms."""
    input:
        index=made_by("index_documents"),
        subjects=supplied(),
        model=made_by("pin_model"),
    output:
        artifact("subject_queries", ".json"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    threads: up_to(4)
    resources:
        **split_needs(),
    params:
        settings("thesaurus", "expand", "translate"),
    shell:
        script("expand_subject_queries")


rule search_subject_queries:
    """Search for each subject, and assign the documents before the cut-off."""
    input:
        index=made_by("index_documents"),
        labels=made_by("expand_subject_queries"),
    output:
        artifact("chemnitz_rankings", ".json"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **split_needs(2000),
    params:
        settings("field", "expand", "limit", "per", "unassigned"),
    shell:
        script("search_subject_queries")
