from .embedders import configured_embedder as configured_embedder
from .index import Index as Index
from .model import Problem as Problem
from .model import Progress as Progress
from .report import SAMPLES as SAMPLES
from .report import write_report as write_report
from .search.hits import Hit as Hit
