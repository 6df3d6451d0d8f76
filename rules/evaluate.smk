# Scores, run files and the report.


rule pool_split_judgments:
    """Turn judgments or labels into qrels on a split's items."""
    input:
        judgments=supplied(),
        part=made_by("list_items"),
        other_parts=each_made_by("list_items"),
    output:
        artifact("qrels", ".json"),
    log:
        LOG,
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **split_needs(),
    shell:
        script("pool_split_judgments")


rule score_rankings:
    """Score a search or tag run by NIST's measures."""
    input:
        answer=made_by(
            "search_shots",
            "rank_by_keyframes",
            "fuse_experts",
            "rank_by_concepts",
            "tag_shots",
            "rank_by_ljgl",
            "rank_by_knn_vote",
        ),
        pooled=made_by("pool_split_judgments"),
        part=made_by("list_items"),
        queries=supplied(),
    output:
        artifact("ranking_scores"),
    log:
        LOG,
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **split_needs(),
    params:
        settings("depth", "measure"),
    shell:
        script("score_rankings")


rule score_subjects:
    """Score a subject run by mean average precision and F1."""
    input:
        answer=made_by("label_subjects", "search_subject_queries"),
        truth=supplied(),
    output:
        artifact("subject_scores"),
    log:
        LOG,
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **split_needs(),
    params:
        settings("measure"),
    shell:
        script("score_subjects")


rule score_copies:
    """Score a copy run by TRECVID's detection cost."""
    input:
        answer=made_by("join_copy_matches", "decide_mfh_copies"),
        truth=made_by("list_copy_truth", "time_copy_queries"),
        references=supplied(),
    output:
        artifact("copy_scores"),
    log:
        LOG,
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **split_needs(),
    params:
        settings("threshold", "betas", "measure"),
    shell:
        script("score_copies")


rule write_ranking_run_file:
    """Write a search or tag run in trec_eval's format and as TRECVID XML, with its provenance."""
    input:
        scores=plan.evaluation,
        plan=plan_unless_published,
    output:
        multiext(RUN, ".txt", ".xml", ".json"),
    log:
        "results/logs/{collection}/{task}/{run}.log",
    wildcard_constraints:
        task="search|tags",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    shell:
        script("write_ranking_run_file", PUBLISHED)


rule write_subject_run_file:
    """Write a subject run's ranking and its assignments, with its provenance."""
    input:
        scores=plan.evaluation,
        plan=plan_unless_published,
    output:
        multiext(RUN, ".txt", ".assigned.txt", ".json"),
    log:
        "results/logs/{collection}/{task}/{run}.log",
    wildcard_constraints:
        task="subjects",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    shell:
        script("write_subject_run_file", PUBLISHED)


rule write_copy_run_file:
    """Write a copy run in TRECVID's format, with its scores by transformation and its provenance."""
    input:
        scores=plan.evaluation,
        plan=plan_unless_published,
    output:
        multiext(RUN, ".txt", ".scores", ".json"),
    log:
        "results/logs/{collection}/{task}/{run}.log",
    wildcard_constraints:
        task="copies",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    shell:
        script("write_copy_run_file", PUBLISHED)


rule write_truth:
    """Write the right answers that a task's runs were scored on."""
    input:
        scores=plan.evaluation,
        plan=plan.file,
    output:
        "results/runs/{collection}/{task}/all.truth",
    log:
        "results/logs/{collection}/{task}/all.truth.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    shell:
        script("write_truth", PUBLISHED)


rule write_scores:
    """Write the table of every run's scores, and delete the run files of any others."""
    input:
        scores=paths(plan.runs),
        run_files=[file for file in plan.run_files if file.endswith((".txt", ".truth"))],
        plan=plan.file,
    output:
        report("results/scores.tsv", category="Results", labels={"what": "scores"}),
    log:
        "results/logs/write_scores.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
    shell:
        script("write_scores", PUBLISHED) + " && cat {log:q} >&2"  # its warnings are for the terminal too


rule write_report:
    """Write the page of charts, tables and hits."""
    input:
        scores=paths(plan.runs),
        plan=plan.file,
    output:
        report("results/report.html", category="Results", labels={"what": "report"}),
    log:
        "results/logs/write_report.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
    shell:
        script("write_report", PUBLISHED)
