from .bridge import around_url as around_url
from .child import around_command as around_command
from .http import create_app as create_app
from .remote import server_url as server_url
