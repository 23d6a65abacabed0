from .caddy import Caddy as Caddy
from .extras import faults as faults
from .proof import Server as Server
from .proof import client_key as client_key
from .rollout import Rollout as Rollout
from .status import status_lines as status_lines
