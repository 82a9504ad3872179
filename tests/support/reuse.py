"""Work that comes out the same on each of the suite's thousand starts is done once."""

from functools import cache, lru_cache

from mcp.server.mcpserver.tools.base import Tool

from shopclerk.rag.embedding import Embedders, LocalEmbedder
from shopclerk.rag.language import LanguageDetector


def reuse_loaded_models(patch):
    """Each command loads them, and here the commands share a process."""
    patch.setattr(Embedders, "local", cache(Embedders.local))
    patch.setattr(LanguageDetector, "load", cache(LanguageDetector.load))


def reuse_vectors(patch):
    """Each start embeds the same samples to measure its scales."""
    embed = lru_cache(maxsize=1024)(LocalEmbedder.embed)
    patch.setattr(LocalEmbedder, "embed", lambda self, texts: embed(self, tuple(texts)).copy())


def reuse_tool_schemas(patch):
    """Each app derives the same MCP schemas. Only the function behind a tool is its own."""
    derive, known = Tool.from_function, {}

    def from_function(function, **options):
        key = function.__module__, function.__name__, repr(options)
        if key not in known:
            known[key] = derive(function, **options)
        return known[key].model_copy(update={"fn": function})

    patch.setattr(Tool, "from_function", from_function)
