from .loo import Loo as Loo
from .result import HierarchicalFit as HierarchicalFit
from .result import compare_fits as compare_fits
