# The image that bots play in. Workers build it themselves, and tag it by its content.
ARG BASE_IMAGE
FROM ${BASE_IMAGE}
ARG WASMTIME

# The official images come without bytecode, and a read-only container cannot keep any.
RUN pip install --no-cache-dir --disable-pip-version-check --target /opt/bot \
    "numpy>=1.26,<3" "${WASMTIME}" \
 && python -c "import compileall, os, re; compileall.compile_dir(os.path.dirname(os.__file__), \
    quiet=2, rx=re.compile('/(tests?|site-packages|idlelib|lib2to3)/'))"

COPY raurau /opt/bot/raurau
COPY contained.py /opt/contained.py
RUN python -m compileall -q /opt/bot/raurau

ENV PYTHONPATH=/opt/bot
