# Fix the model's revision for this library, and export it if that has not been done.
use rule job as prepare_model with:
    output:
        output_of(stages.MODEL),
    priority: 2
    resources:
        **asks.needs(4000, minutes=30),
    params:
        script=script("prepare_model"),


# A vector for each keyframe of a batch.
use rule job as embed_pictures with:
    output:
        output_of(stages.PICTURES),
    priority: 1
    threads: asks.up_to(4)
    resources:
        **asks.needs(1500, minutes_per_hour=30, encodes=True),
    params:
        script=script("embed_pictures", pooled=True),
        more=settings.pictures.device,


# The vectors of every live keyframe, arranged for search.
use rule job as build_search_index with:
    output:
        output_of(stages.SEARCH),
    priority: 1
    resources:
        **asks.needs(1500, mb_per_hour=2, minutes_per_hour=0.05),
    params:
        script=script("build_search_index"),
