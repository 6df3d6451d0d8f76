# Each step of each configured method and task is a rule of its own name.
for step in explained(method_steps, settings):

    rule:
        name:
            step.stage.name
        input:
            recipe_inputs,
        output:
            output_of(step.stage),
        log:
            LOG,
        localrule: step.light
        conda:
            ENVIRONMENT
        threads: asks.up_to(step.threads)
        resources:
            **asks.step_needs(step),
        params:
            script=script("run_step"),
            more="",
        shell:
            COMMAND


rule publish_runs:
    """The table of scores, and each run's submission files."""
    input:
        finished_runs,
        plan=PLAN_FILE,
    output:
        scores=report(
            "results/scores.tsv", category="Results", labels={"what": "scores"}
        ),
        runs=directory("results/runs"),
    log:
        "results/logs/publish_runs.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
    params:
        script=script("publish_runs"),
    shell:
        # Warnings about topics and shots are for the terminal too.
        "{params.script} {input.plan:q} {output.scores:q} {output.runs:q} 2>&1 | tee {log:q} >&2"


rule write_report:
    input:
        finished_runs,
        plan=PLAN_FILE,
    output:
        report("results/report.html", category="Results", labels={"what": "report"}),
    log:
        "results/logs/write_report.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
    params:
        script=script("write_report"),
    shell:
        "{params.script} {input.plan:q} {output:q} >{log:q} 2>&1"
