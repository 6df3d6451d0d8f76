# Fix a speech, sentence or classifier model's revision for this library.
use rule job as fix_text_model with:
    output:
        output_of(stages.TEXT_MODEL),
    resources:
        **asks.needs(3000, minutes=15),
    params:
        script=script("fix_text_model"),
        more=export_on_cluster,


# Subtitles, titles and descriptions, for the videos whose sidecars are new or changed.
use rule job as read_written with:
    output:
        output_of(stages.WRITTEN),
    resources:
        **asks.needs(500, minutes_per_hour=1),
    params:
        script=script("read_written"),


# Speech, for videos without subtitles.
use rule job as transcribe with:
    output:
        output_of(stages.SPEECH),
    threads: asks.up_to(4)
    resources:
        **asks.needs(2000, minutes_per_hour=90),
    params:
        script=script("transcribe", pooled=True),


# The text in a batch's keyframes.
use rule job as read_screens with:
    output:
        output_of(stages.SCREEN_TEXT),
    threads: asks.up_to(4)
    resources:
        **asks.needs(1500, minutes_per_hour=40),
    params:
        script=script("read_screens", pooled=True),


# Sentence vectors for a shard's passages.
use rule job as embed_passages with:
    output:
        output_of(stages.MEANINGS),
    resources:
        **asks.needs(2000, minutes_per_hour=1),
    params:
        script=script("embed_passages"),


# The table of every live video's timed text.
use rule job as join_passages with:
    output:
        output_of(stages.PASSAGES),
    localrule: True
    resources:
        **asks.needs(500, mb_per_hour=0.1),
    params:
        script=script("join_passages"),


# The terms and vectors of all passages, arranged for search.
use rule job as build_text_index with:
    output:
        output_of(stages.TEXT),
    threads: asks.up_to(2)
    resources:
        **asks.needs(2000, mb_per_hour=1, minutes_per_hour=0.05),
    params:
        script=script("build_text_index"),
