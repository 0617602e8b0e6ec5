from .display import say as say
from .display import show as show
from .display import sliders as sliders
from .ledger.checks import Ledger as Ledger
from .ledger.wording import number as number
from .project import data_file as data_file
from .teaching.answers import answer as answer
from .teaching.answers import check_answer as check_answer
