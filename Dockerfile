# One image for every node of the mini-cluster (docker-compose.yml).
# Debian 12, since that is where CI runs the same scripts.
# cluster/base-image makes such a base without a registry.
ARG BASE=debian:12-slim
FROM $BASE
ARG DEBIAN_FRONTEND=noninteractive

RUN apt-get -qq update && apt-get -qq install -y --no-install-recommends \
    ca-certificates montage montage-gridtools default-jre-headless maven

COPY cluster/install cluster/install-condor scripts/install-nextflow /tmp/install/
RUN /tmp/install/install && /tmp/install/install-nextflow && rm -rf /tmp/install /root/.m2

# Pegasus is in no Debian release. PEGASUS=true adds its makers' packages.
ARG PEGASUS=false
RUN if [ "$PEGASUS" = true ]; then \
        makers=https://download.pegasus.isi.edu/pegasus key=/etc/apt/keyrings/pegasus.asc && \
        apt-get -qq install -y --no-install-recommends curl && \
        curl -fsSL -o $key $makers/gpg.txt && \
        echo "deb [signed-by=$key] $makers/debian bookworm main" >/etc/apt/sources.list.d/pegasus.list && \
        apt-get -qq update && apt-get -qq install -y --no-install-recommends pegasus; \
    fi

RUN python3 -m venv /opt/python
COPY . /opt/wfxform
RUN /opt/python/bin/pip install -q --no-cache-dir -c /opt/wfxform/requirements.lock /opt/wfxform && \
    install -d -o wfxform -g wfxform /shared

ENV PATH=/opt/python/bin:$PATH:/opt/wfxform-condor/usr/bin:/opt/wfxform-condor/usr/sbin \
    SLURM_CONF=/run/slurm/slurm.conf CONDOR_CONFIG=/run/condor/condor_config \
    PEGASUS_PYTHON=/usr/bin/python3 PEGASUS_METRICS=false NXF_OFFLINE=true LANG=C.UTF-8
WORKDIR /shared
ENTRYPOINT ["/opt/wfxform/cluster/node", "start"]
CMD ["condor"]
