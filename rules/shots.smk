# One pass over a batch's frames: boundaries, keyframes and fingerprint samples.
use rule job as decode with:
    output:
        output_of(stages.DECODED),
    priority: 1
    threads: asks.decoders
    resources:
        **asks.decoding_needs(),
    params:
        script=script("decode", pooled=True),


# The table of every live video's shots and keyframes.
use rule job as join_shots with:
    output:
        output_of(stages.SHOTS),
    priority: 1
    localrule: True
    resources:
        **asks.needs(500, mb_per_hour=0.5),
    params:
        script=script("join_shots"),
