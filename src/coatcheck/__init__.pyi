from .detect import Finding as Finding
from .detect import Recognizer as Recognizer
from .gate import Gate as Gate
from .gate import Masked as Masked
from .gate import Scope as Scope
from .integrations import RedactingFilter as RedactingFilter
from .integrations import RedactingProcessor as RedactingProcessor
from .settings import Settings as Settings
