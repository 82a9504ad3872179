"""Sets up and starts the two servers."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import platformdirs

from shopclerk.data import DATA
from tests.support.shops import SECRET

HERE = Path(__file__).parent
NOT_INHERITED = ("SHOPCLERK_", "DEEPSEEK_", "OPENAI_", "OMP_", "OPENBLAS_", "PYTHONDONTWRITE")
SHOP_TOML = '[shop]\nname = "Test Shop"\ncurrency = "USD"\n[rules]\napplied_by = "shopclerk"\n'


@dataclass(frozen=True)
class Server:
    name: str
    command: list[str | Path]
    """All but the port."""
    variables: dict[str, str]
    folder: Path

    def run(self, *arguments: str | Path) -> subprocess.Popen:
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith(NOT_INHERITED)
        }
        with (self.folder / "server.log").open("a") as log:
            return subprocess.Popen(
                [*self.command, *arguments],
                env=inherited | self.variables,
                cwd=self.folder,
                stdout=log,
                stderr=log,
            )

    @contextmanager
    def serving(self, port: int) -> Iterator[subprocess.Popen]:
        with self.run(str(port)) as process:
            try:
                yield process
            finally:
                process.terminate()

    def failed(self) -> SystemExit:
        return SystemExit(
            f"{self.name} failed:\n{(self.folder / 'server.log').read_text()[-3000:]}"
        )


def baseline(folder: Path, shop: dict, model_url: str, python: Path | None) -> Server:
    script = [HERE / "baseline.py", _saved(folder, shop), DATA / "policies", DATA / "prompts"]
    return Server("Baseline", [python or _installed(), *script], _using(model_url), folder)


def shopclerk(folder: Path, shop: dict, model_url: str, *, shortcuts: bool) -> Server:
    variables = _using(model_url) | {
        "SHOPCLERK_HOME": str(folder),
        "SHOPCLERK_IDENTITY_SECRET": SECRET,
        "SHOPCLERK_SHORTCUTS": str(shortcuts),
    }
    name = "Shopclerk" if shortcuts else "Shortcuts off"
    command = Server(name, [sys.executable, "-m", "shopclerk"], variables, folder)
    shop_file = _saved(folder, shop)
    (folder / "shop.toml").write_text(SHOP_TOML)
    for arguments in (["import", shop_file], ["knowledge", "add", DATA / "policies"]):
        if command.run(*arguments).wait():
            raise command.failed()
    return replace(command, command=[*command.command, "serve", "--port"])


def _saved(folder: Path, shop: dict) -> Path:
    folder.mkdir()
    (folder / "shop.json").write_text(json.dumps(shop))
    return folder / "shop.json"


def _using(model_url: str) -> dict[str, str]:
    return {"OPENAI_BASE_URL": model_url, "OPENAI_MODEL": "scripted", "OPENAI_API_KEY": "none"}


def _installed() -> Path:
    """An environment of the baseline's own, because PyTorch is several gigabytes."""
    folder = platformdirs.user_cache_path("shopclerk") / "baseline"
    python = folder / "bin" / "python"
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    install = ["-m", "pip", "install", "--quiet", "--requirement", HERE / "requirements.txt"]
    subprocess.run([python, *install], check=True)
    return python
