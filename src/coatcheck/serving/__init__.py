"""What the proxy and the desk share as HTTP servers."""
