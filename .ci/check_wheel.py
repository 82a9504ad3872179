"""Builds the wheel, installs it outside the checkout, and uses the demo that it serves.

The dependencies are borrowed from the environment that runs this, to save installing them twice.
"""

import os
import socket
import subprocess
import sys
import sysconfig
import time
import venv
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import httpx

CHECKOUT = Path(__file__).resolve().parent.parent
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
START_SECONDS = 900


def build(folder: Path) -> Path:
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", folder, CHECKOUT], check=True)
    [wheel] = folder.glob("*.whl")
    source = CHECKOUT / "src"
    files = (path for path in (source / "shopclerk").rglob("*") if path.is_file())
    wanted = {path.relative_to(source).as_posix() for path in files if path.suffix != ".pyc"}
    with ZipFile(wheel) as archive:
        if missing := wanted - set(archive.namelist()):
            sys.exit(f"The wheel lacks {', '.join(sorted(missing))}.")
    return wheel


def install(wheel: Path, folder: Path) -> Path:
    venv.create(folder, symlinks=True)
    python = folder / "bin" / "python"
    subprocess.run([*PIP, "--python", python, "install", "--no-deps", wheel], check=True)
    # Python reads no .pth file in a folder that is added this way, so the checkout stays out.
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin" / "shopclerk"


def use_demo(command: Path, folder: Path) -> None:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    foreign = ("PYTHONPATH", "SHOPCLERK_", "DEEPSEEK_", "OPENAI_")
    variables = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
    variables |= {"SHOPCLERK_HOME": str(folder / "home"), "SHOPCLERK_LOG_LEVEL": "WARNING"}
    serve = [command, "serve", "--demo", "--port", str(port)]
    with (
        subprocess.Popen(serve, cwd=folder, env=variables) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", follow_redirects=True) as http,
    ):
        try:
            wait_for(server, http)
            for path in ("/", "/widget.js", "/widget", "/staff", "/docs"):
                http.get(path).raise_for_status()
            question = {"user_id": "U10086", "message": "Who bears the return shipping cost?"}
            answer = http.post("/api/chat", json=question, timeout=60).raise_for_status().json()
            if not answer["sources"]:
                sys.exit(f"The demo cited no document: {answer['reply']}")
        finally:
            server.terminate()


def wait_for(server: subprocess.Popen[bytes], http: httpx.Client) -> None:
    give_up = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < give_up:
        try:
            http.get("/health").raise_for_status()
            return
        except httpx.TransportError:
            time.sleep(0.5)
    sys.exit("The demo did not start.")


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        folder = Path(name)
        use_demo(install(build(folder), folder / "venv"), folder)
    print("The wheel serves the demo.")
