# What a collection's splits hold, and what its runs are asked.


rule list_items:
    """List the shots or whole files of a split, with their keyframes."""
    input:
        members=supplied(),
        shots=made_by("join_shot_table"),
    output:
        artifact("items", ".json"),
    log:
        LOG,
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **split_needs(),
    shell:
        script("list_items")


rule withhold_answers:
    """Keep only the labels or judgments that a method may learn from."""
    input:
        rows=supplied(),
        splits=each_made_by("list_items"),
    output:
        artifact("training_answers", ".json"),
    log:
        LOG,
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **split_needs(),
    shell:
        script("withhold_answers")


rule select_documents:
    """Take a split's documents, with their labels only if they are to be learnt from."""
    input:
        listed=supplied(),
    output:
        artifact("documents", ".json"),
    log:
        LOG,
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **split_needs(),
    params:
        settings("labelled"),
    shell:
        script("select_documents")


rule plan_copy_queries:
    """Draw the excerpts and transformations of generated copy queries."""
    input:
        footage=supplied(),
    output:
        artifact("copy_query_plans", ".json"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **split_needs(),
    params:
        settings("count", "seed", "lengths"),
    shell:
        script("plan_copy_queries")


rule render_copy_queries:
    """Render a group of copy queries as videos."""
    input:
        plans=made_by("plan_copy_queries"),
    output:
        artifact("copy_query_files"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **split_needs(),
    params:
        settings("picture", "sound", "first"),
    shell:
        script("render_copy_queries")


rule list_copy_queries:
    """List the copy queries of all groups."""
    input:
        groups=each_made_by("render_copy_queries"),
    output:
        artifact("copy_queries", ".json"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **split_needs(),
    shell:
        script("list_copy_queries")


rule list_copy_truth:
    """Say what each generated query is a copy of."""
    input:
        plans=made_by("plan_copy_queries"),
    output:
        artifact("copy_truth", ".json"),
    log:
        LOG,
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **split_needs(),
    params:
        settings("transformations"),
    shell:
        script("list_copy_truth")


rule time_copy_queries:
    """Add their lengths to the truth about given queries."""
    input:
        queries=made_by("list_copy_queries"),
        truth=supplied(),
    output:
        artifact("given_copy_truth", ".json"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    resources:
        **split_needs(),
    shell:
        script("time_copy_queries")
