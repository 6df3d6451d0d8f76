# Subject labels: the default.


rule index_documents:
    """Index the terms of the documents to rank, and of any labelled examples."""
    input:
        parts=each_made_by("select_documents"),
    output:
        artifact("document_index"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **split_needs(3000),
    params:
        settings("language"),
    shell:
        script("index_documents")


rule label_subjects:
    """Rank documents for each subject and assign some, as `shotdex subjects` does."""
    input:
        index=made_by("index_documents"),
        subjects=supplied(),
        model=made_by("pin_model"),
        documents=made_by("select_documents"),
        examples=made_by("select_documents"),
    output:
        artifact("subject_rankings", ".json"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    threads: up_to(4)
    resources:
        **split_needs(4000),
    params:
        settings("settings"),
    shell:
        script("label_subjects")
