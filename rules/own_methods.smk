# A user's method file has no written rules, so each of its steps gets one of its own name.
for step in explained(own_steps, checked):

    rule:
        name:
            step.name
        input:
            inputs=each_made_by(),
        output:
            artifact(step.name, step.suffix),
        log:
            LOG,
        localrule: step.light
        conda:
            ENVIRONMENT
        threads: up_to(step.threads)
        resources:
            **(batch_needs if step.scope == "batch" else split_needs)(step.mem_mb),
        params:
            settings(),
        shell:
            script("run_own_step")
