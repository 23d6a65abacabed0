"""Document preparation and search, beside LangChain's splitters and Chonkie."""
