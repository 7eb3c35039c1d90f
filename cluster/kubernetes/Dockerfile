# The image for manifest.yml. Build it from the root of the checkout.
FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/python && \
    /opt/python/bin/pip install -q -c /source/requirements.lock "/source[kubernetes]"

# The checkout stays behind, with whatever else lies in it.
FROM python:3.11-slim
COPY --from=build /opt/python /opt/python
USER 1000
ENTRYPOINT ["/opt/python/bin/wfxform"]
