# What the rules of all stages share. An output's path leads to its recipe, which lists its inputs.
rule job:
    input:
        recipe_inputs,
    log:
        LOG,
    conda:
        ENVIRONMENT
    params:
        more="",
    shell:
        COMMAND
