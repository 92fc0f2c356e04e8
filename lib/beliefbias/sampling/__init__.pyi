from .caches import prepare_caches as prepare_caches
from .diagnostics import check_convergence as check_convergence
from .diagnostics import summarize_draws as summarize_draws
from .samplers import sample as sample
from .settings import resolve_seed as resolve_seed
