rule fingerprint:
    """Described regions of a batch's samples, and the landmarks of its sound."""
    input:
        recipe_inputs("fingerprints"),
    output:
        "{store}/fingerprints/{digest}/{batch}.sqlite",
    log:
        "{store}/logs/fingerprints/{digest}/{batch}.log",
    conda:
        "../envs/shotdex.yaml"
    threads: 1
    resources:
        mem_mb=600,
    params:
        script=script("fingerprint"),
    shell:
        "{params.script} {output:q} {threads} >{log:q} 2>&1"


rule build_copy_index:
    """The fingerprints of every live video, arranged for look-up."""
    input:
        recipe_inputs("copies"),
    output:
        directory("{store}/copies/{digest}/{state}"),
    log:
        "{store}/logs/copies/{digest}/{state}.log",
    conda:
        "../envs/shotdex.yaml"
    threads: 1
    resources:
        mem_mb=2000,
    params:
        script=script("build_copy_index"),
    shell:
        "{params.script} {output:q} {threads} >{log:q} 2>&1"
