from . import tessler as tessler
from . import winiger as winiger
from .chapters import reproduce as reproduce
from .claim import Checklist as Checklist
from .claim import Claim as Claim
from .claim import Relation as Relation
from .claim import Status as Status
