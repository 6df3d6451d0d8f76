rule prepare_model:
    """Fix the model's revision for this library, and export it if this machine has not."""
    output:
        "{store}/model/{digest}/output.json",
    log:
        "{store}/logs/model/{digest}/output.log",
    priority: 2
    conda:
        "../envs/shotdex.yaml"
    threads: 1
    resources:
        mem_mb=4000,
    params:
        script=script("prepare_model"),
    shell:
        "{params.script} {output:q} {threads} >{log:q} 2>&1"


rule embed_pictures:
    """A vector for each keyframe of a batch."""
    input:
        recipe_inputs("pictures"),
    output:
        "{store}/pictures/{digest}/{batch}.npy",
    log:
        "{store}/logs/pictures/{digest}/{batch}.log",
    priority: 1
    conda:
        "../envs/shotdex.yaml"
    threads: up_to(4)
    resources:
        mem_mb=1500,
    params:
        script=script("embed_pictures"),
        device=settings.pictures.device,
    shell:
        "{params.script} {output:q} {threads} {params.device} >{log:q} 2>&1"


rule build_search_index:
    input:
        recipe_inputs("search"),
    output:
        directory("{store}/search/{digest}/{state}"),
    log:
        "{store}/logs/search/{digest}/{state}.log",
    priority: 1
    conda:
        "../envs/shotdex.yaml"
    threads: 1
    resources:
        mem_mb=1500,
    params:
        script=script("build_search_index"),
    shell:
        "{params.script} {output:q} {threads} >{log:q} 2>&1"
