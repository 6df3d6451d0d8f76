rule fix_text_model:
    """Fix a speech or sentence model's revision for this library."""
    output:
        "{store}/text-model/{digest}/output.json",
    log:
        "{store}/logs/text-model/{digest}/output.log",
    conda:
        "../envs/shotdex.yaml"
    threads: 1
    resources:
        mem_mb=300,
    params:
        script=script("fix_text_model"),
    shell:
        "{params.script} {output:q} {threads} >{log:q} 2>&1"


rule read_written:
    """Subtitles, titles and descriptions, for the videos whose sidecars are new or changed."""
    output:
        "{store}/written/{digest}/output.sqlite",
    log:
        "{store}/logs/written/{digest}/output.log",
    conda:
        "../envs/shotdex.yaml"
    threads: 1
    resources:
        mem_mb=500,
    params:
        script=script("read_written"),
    shell:
        "{params.script} {output:q} {threads} >{log:q} 2>&1"


rule transcribe:
    """Speech, for videos without subtitles."""
    input:
        recipe_inputs("speech"),
    output:
        "{store}/speech/{digest}/output.sqlite",
    log:
        "{store}/logs/speech/{digest}/output.log",
    conda:
        "../envs/shotdex.yaml"
    threads: up_to(4)
    resources:
        mem_mb=2000,
    params:
        script=script("transcribe"),
    shell:
        "{params.script} {output:q} {threads} >{log:q} 2>&1"


rule read_screens:
    """The text in a batch's keyframes."""
    input:
        recipe_inputs("screen-text"),
    output:
        "{store}/screen-text/{digest}/{batch}.sqlite",
    log:
        "{store}/logs/screen-text/{digest}/{batch}.log",
    conda:
        "../envs/shotdex.yaml"
    threads: up_to(4)
    resources:
        mem_mb=1500,
    params:
        script=script("read_screens"),
    shell:
        "{params.script} {output:q} {threads} >{log:q} 2>&1"


rule embed_passages:
    """Sentence vectors for a shard's passages."""
    input:
        recipe_inputs("meanings"),
    output:
        "{store}/meanings/{digest}/output.npz",
    log:
        "{store}/logs/meanings/{digest}/output.log",
    conda:
        "../envs/shotdex.yaml"
    threads: 1
    resources:
        mem_mb=2000,
    params:
        script=script("embed_passages"),
    shell:
        "{params.script} {output:q} {threads} >{log:q} 2>&1"


rule join_passages:
    """The table of every live video's timed text."""
    input:
        recipe_inputs("passages"),
    output:
        "{store}/passages/{digest}/{state}.sqlite",
    log:
        "{store}/logs/passages/{digest}/{state}.log",
    conda:
        "../envs/shotdex.yaml"
    threads: 1
    resources:
        mem_mb=500,
    params:
        script=script("join_passages"),
    shell:
        "{params.script} {output:q} {threads} >{log:q} 2>&1"


rule build_text_index:
    """The terms and vectors of all passages, arranged for search."""
    input:
        recipe_inputs("text"),
    output:
        directory("{store}/text/{digest}/{state}"),
    log:
        "{store}/logs/text/{digest}/{state}.log",
    conda:
        "../envs/shotdex.yaml"
    threads: up_to(2)
    resources:
        mem_mb=2000,
    params:
        script=script("build_text_index"),
    shell:
        "{params.script} {output:q} {threads} >{log:q} 2>&1"
