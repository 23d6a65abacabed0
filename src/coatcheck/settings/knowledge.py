"""The `[knowledge]` table."""

from coatcheck.settings.section import Section


class KnowledgeSettings(Section):
    pass
