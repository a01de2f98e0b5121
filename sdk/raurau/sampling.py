"""Opens stored pickles. That of a sampled view names these two modules as format 2 called them."""

import sys

from raurau.engine import knowledge, sampling

sys.modules.update({"raurau.sampling": sampling, "raurau.knowledge": knowledge})
