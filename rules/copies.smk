# Described regions of a batch's samples, and the landmarks of its sound.
use rule job as fingerprint with:
    output:
        output_of(stages.FINGERPRINTS),
    resources:
        **asks.needs(600, minutes_per_hour=10),
    params:
        script=script("fingerprint"),


# The fingerprints of every live video, arranged for look-up.
use rule job as build_copy_index with:
    output:
        output_of(stages.COPIES),
    resources:
        **asks.needs(2000, minutes_per_hour=0.1),
    params:
        script=script("build_copy_index"),
