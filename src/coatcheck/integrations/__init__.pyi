from .logs import RedactingFilter as RedactingFilter
from .logs import RedactingProcessor as RedactingProcessor
