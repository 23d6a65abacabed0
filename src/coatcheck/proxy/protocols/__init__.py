"""One adapter a protocol. An adapter says where the protocol keeps its text, and does no I/O."""
