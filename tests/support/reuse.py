"""Work that comes out the same on each of the suite's thousand starts is done once."""

import json
from functools import cache, lru_cache, partial

import fastapi.routing
import httpx
import httpx2
from alembic.script import ScriptDirectory
from mcp.server.mcpserver.tools.base import Tool
from pydantic import BaseModel

from shopclerk.db import database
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


def reuse_route_signatures(patch):
    """Each app analyses the parameters and the response model of every route again."""
    analyse, known = fastapi.routing._build_dependant_with_parameterless_dependencies, {}

    def analyse_once(*, path, call, dependencies):
        key = path, call, tuple(dependencies)
        if key not in known:
            known[key] = analyse(path=path, call=call, dependencies=dependencies)
        return known[key]

    patch.setattr(fastapi.routing, analyse.__name__, analyse_once)
    patch.setattr(fastapi.routing, "create_model_field", cache(fastapi.routing.create_model_field))


def reuse_form_models(patch):
    """Each app makes a model of every form's fields, at its first request to the desk."""
    combine = fastapi.routing._get_body_field
    known = cache(lambda fields, **options: combine(body_params=list(fields), **options))
    patch.setattr(
        fastapi.routing,
        combine.__name__,
        lambda body_params, **options: known(tuple(body_params), **options),
    )


class _CompiledStatements(dict):
    """SQLAlchemy's keys begin with the engine's own dialect object. Here its class will do."""

    def get(self, key):
        return super().get((type(key[0]), *key[1:]))

    def __setitem__(self, key, statement):
        super().__setitem__((type(key[0]), *key[1:]), statement)


def reuse_compiled_sql(patch):
    """Each engine compiles the same statements."""
    options = {"compiled_cache": _CompiledStatements()}
    patch.setattr(
        database, "create_engine", partial(database.create_engine, execution_options=options)
    )


def reuse_certificates(patch):
    """Each client for a webhook, a model or MCP would load every authority's certificate."""
    for transports in (httpx._transports.default, httpx2._transports.default):
        patch.setattr(transports, "create_ssl_context", cache(transports.create_ssl_context))


def reuse_json_schemas(patch):
    """Each app with a model describes the arguments of every tool to it again."""
    derive = BaseModel.model_json_schema.__func__
    written = cache(lambda *given, **options: json.dumps(derive(*given, **options)))
    patch.setattr(
        BaseModel,
        "model_json_schema",
        classmethod(lambda *given, **options: json.loads(written(*given, **options))),
    )


def reuse_migration_scripts(patch):
    """Each start compiles every migration, if only to find that none is due."""
    load, known = ScriptDirectory.from_config, {}

    def from_config(config):
        return known.setdefault(config.get_main_option("script_location"), load(config))

    patch.setattr(ScriptDirectory, "from_config", from_config)
