# One night on a Dask cluster of containers: docker compose -f deploy/compose.yaml run --rm nightly
# No port is published: whoever can reach a Dask scheduler can run code on its workers.
x-ppiscale: &ppiscale
  image: ppiscale
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  volumes:
    - data:/var/lib/ppiscale

services:
  scheduler:
    <<: *ppiscale
    command: [dask, scheduler, --host, scheduler, --no-dashboard, --dashboard-address, "127.0.0.1:0"]
  worker:
    <<: *ppiscale
    command: [dask, worker, "tcp://scheduler:8786", --nthreads, "1", --no-dashboard, --dashboard-address, "127.0.0.1:0"]
    depends_on: [scheduler]
    deploy:
      replicas: 4
  nightly:
    <<: *ppiscale
    command: [/opt/ppiscale/jobs/nightly.sh, --scheduler, "tcp://scheduler:8786"]
    depends_on: [worker]
    profiles: [nightly]

volumes:
  data:
