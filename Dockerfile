# The arena's own image, for Compose. Bots play in another, which workers build themselves.
ARG BASE_IMAGE=python:3.11-slim
FROM ${BASE_IMAGE}
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore PYTHONUNBUFFERED=1

# The dependencies first, so that a change to the code does not install them again.
COPY pyproject.toml /src/
RUN python -c "import tomllib; project = tomllib.load(open('/src/pyproject.toml', 'rb'))['project']; \
print(*project['dependencies'], *project['optional-dependencies']['postgres'], sep='\n')" \
    > /src/requirements.txt \
 && pip install --quiet --requirement /src/requirements.txt

COPY . /src
RUN pip install --quiet --no-deps /src

USER 65534:65534
WORKDIR /tmp
CMD ["raurau", "--help"]
