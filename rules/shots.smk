rule decode:
    """One pass over a batch's frames: boundaries, keyframes and fingerprint samples."""
    output:
        "{store}/decoded/{digest}/{batch}.sqlite",
    log:
        "{store}/logs/decoded/{digest}/{batch}.log",
    priority: 1
    conda:
        "../envs/shotdex.yaml"
    threads: decode_threads
    resources:
        mem_mb=decode_memory,
    params:
        script=script("decode"),
    shell:
        "{params.script} {output:q} {threads} >{log:q} 2>&1"


rule join_shots:
    """The table of every live video's shots and keyframes."""
    input:
        recipe_inputs("shots"),
    output:
        "{store}/shots/{digest}/{state}.sqlite",
    log:
        "{store}/logs/shots/{digest}/{state}.log",
    priority: 1
    conda:
        "../envs/shotdex.yaml"
    threads: 1
    resources:
        mem_mb=1000,
    params:
        script=script("join_shots"),
    shell:
        "{params.script} {output:q} {threads} >{log:q} 2>&1"
