"""A contract for `lint-imports`, whose own wildcards cannot match the end of a module's name."""

from importlinter import Contract, ContractCheck, fields, output


class ProtectedSuffix(Contract):
    """Modules whose names end in `suffix` may be imported only from within `allowed_package`."""

    suffix = fields.StringField()
    allowed_package = fields.StringField()

    def check(self, graph, verbose):
        breaches = sorted(
            f"{importer} -> {module}"
            for module in graph.modules
            if module.endswith(self.suffix)
            for importer in graph.find_modules_that_directly_import(module)
            if not f"{importer}.".startswith(f"{self.allowed_package}.")
        )
        return ContractCheck(kept=not breaches, metadata={"breaches": breaches})

    def render_broken_contract(self, check):
        for breach in check.metadata["breaches"]:
            output.print_error(breach)
