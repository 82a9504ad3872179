FROM python:3.11-slim AS build

RUN python -m venv /opt/shopclerk
ENV PATH=/opt/shopclerk/bin:$PATH PIP_NO_CACHE_DIR=1
WORKDIR /source
COPY requirements.txt .
RUN pip install --requirement requirements.txt
COPY . .
RUN pip install --constraint requirements.txt '.[postgres,redis]'


FROM python:3.11-slim

RUN useradd --uid 10001 --create-home shopclerk \
    && install --directory --owner shopclerk --mode 700 /data /cache
COPY --from=build /opt/shopclerk /opt/shopclerk
ENV PATH=/opt/shopclerk/bin:$PATH \
    SHOPCLERK_HOME=/data \
    SHOPCLERK_CACHE=/cache/shopclerk \
    HF_HOME=/cache/huggingface
USER shopclerk
WORKDIR /data
VOLUME ["/data", "/cache"]
EXPOSE 8000

# The first start downloads the embedding models.
HEALTHCHECK --start-period=10m --interval=30s --timeout=10s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]

ENTRYPOINT ["shopclerk"]
CMD ["serve", "--host", "0.0.0.0"]
