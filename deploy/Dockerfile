# From the top of the repository: docker build -f deploy/Dockerfile -t factcrew:local .
FROM python:3.12-slim

COPY pyproject.toml README.md /source/
COPY crew /source/crew
COPY config /source/config
COPY examples /source/examples
RUN pip install --no-cache-dir "/source[anthropic,gemini]" \
    && useradd --uid 10001 factcrew \
    && install -d -o factcrew /models

USER 10001
ENV HOME=/tmp FACTCREW_HOME=/tmp/factcrew FACTCREW_MODELS_DIR=/models
WORKDIR /tmp

# Checking the example puts the local models into the image. It has errors, hence the status 1.
RUN factcrew check /source/examples/ferry/draft.md --sources /source/examples/ferry/sources --no-web --no-cache; \
    test $? -eq 1 && find /tmp -mindepth 1 -user factcrew -delete

EXPOSE 8000
ENTRYPOINT ["factcrew"]
CMD ["serve", "--host", "0.0.0.0"]
