"""Lifelong learning for data streams.

`Model` learns and predicts, `RemoteModel` does so on a server, and `learners` lists the
algorithms with their parameters. `accrete.river` and `accrete.sklearn` hold estimators
for those libraries.
"""

from accrete._catalog import Learner, Parameter, learners
from accrete._compare import Matching, match, shift
from accrete._model import Model
from accrete._native import InputWarning
from accrete._remote import RemoteModel

__all__ = [
    "InputWarning",
    "Learner",
    "Matching",
    "Model",
    "Parameter",
    "RemoteModel",
    "learners",
    "match",
    "shift",
]

__version__ = "0.1.0"

# Pickles and help then name this module, which leaves the private ones free to change.
for _name in __all__:
    globals()[_name].__module__ = __name__
