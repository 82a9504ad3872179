"""The two public data sets that can be added by name, from the Hugging Face hub."""

from dataclasses import dataclass
from pathlib import Path

from shopclerk.models.errors import Unavailable
from shopclerk.rag.checkpoints import HUB_TIMEOUT_SECONDS

SUFFIXES = (".csv", ".parquet", ".jsonl")


@dataclass(frozen=True)
class PublicDataset:
    repository: str
    licence: str

    def fetch(self, cache: Path) -> Path:
        """The repository's largest table. Once it is here, the hub is not asked again."""
        folder = cache / "datasets" / self.repository.replace("/", "--")
        here = (file for file in folder.rglob("*") if file.suffix in SUFFIXES)
        return next(here, None) or self._download(folder)

    def _download(self, folder: Path) -> Path:
        from huggingface_hub import dataset_info, hf_hub_download

        try:
            about = dataset_info(self.repository, files_metadata=True, timeout=HUB_TIMEOUT_SECONDS)
            tables = [file for file in about.siblings or () if file.rfilename.endswith(SUFFIXES)]
            largest = max(tables, key=lambda file: file.size or 0).rfilename
            return Path(
                hf_hub_download(self.repository, largest, repo_type="dataset", local_dir=folder)
            )
        except Exception as error:
            raise Unavailable(
                f"Could not download {self.repository} ({type(error).__name__}). Check the "
                "connection to huggingface.co, set HF_ENDPOINT to a mirror, or download the file "
                "elsewhere and add it by its path."
            ) from error


PUBLIC = {
    "bitext": PublicDataset(
        "bitext/Bitext-customer-support-llm-chatbot-training-dataset",
        "CDLA-Sharing-1.0, by Bitext Innovations",
    ),
    "tickets": PublicDataset(
        "Tobi-Bueck/customer-support-tickets",
        "CC BY-NC 4.0 (no commercial use), by Tobias Bueck",
    ),
}
