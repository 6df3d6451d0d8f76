"""The tagger as a search's filter: `Searcher(library, assign_tags=assign_tags)`."""

from collections.abc import Sequence

import numpy as np

from shotdex.library.library import Library
from shotdex.search.visual_search import VisualSearch


def assign_tags(library: Library, pictures: VisualSearch, names: Sequence[str]) -> np.ndarray:
    """(shots, names) booleans."""
    # Most searches name no tag, and start sooner without these.
    from shotdex.inputs.names import Name
    from shotdex.tags.tagger import Tagger

    return Tagger(library, pictures=pictures).assigned(list(map(Name, names)))
