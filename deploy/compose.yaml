# One night on a Dask cluster of containers: docker compose -f deploy/compose.yaml run --rm nightly
# Any user of the host can reach a container's port, so the cluster accepts only the key in the volume `key`.
x-ppiscale: &ppiscale
  image: ppiscale
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  environment:
    DASK_CONFIG: /etc/ppiscale/cluster.yaml
  volumes:
    - data:/var/lib/ppiscale
    - key:/etc/ppiscale

services:
  key:
    <<: *ppiscale
    command: [ppiscale, cluster-key, /etc/ppiscale/cluster.yaml]
  scheduler:
    <<: *ppiscale
    command: [dask, scheduler, --protocol, tls, --host, scheduler, --no-dashboard, --dashboard-address, "127.0.0.1:0"]
    depends_on:
      key: {condition: service_completed_successfully}
  worker:
    <<: *ppiscale
    command: [dask, worker, "tls://scheduler:8786", --nthreads, "1", --no-dashboard, --dashboard-address, "127.0.0.1:0"]
    depends_on: [scheduler]
    deploy:
      replicas: 4
  nightly:
    <<: *ppiscale
    command: [/opt/ppiscale/jobs/nightly.sh, --scheduler, "tls://scheduler:8786"]
    depends_on: [worker]
    profiles: [nightly]

volumes:
  data:
  key:
