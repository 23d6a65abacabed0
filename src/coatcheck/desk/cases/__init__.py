"""Cases and their messages: taking them in, acting on them and replying."""
