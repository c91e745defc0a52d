# Three NATS servers and two nodes on one host. Not tested: see docs/operations.md.
# NATS asks for no password here, so its ports are not published.
name: accrete

x-nats: &nats
  image: nats:2.15
  command: ["--config", "/etc/nats/accrete.conf"]
  restart: unless-stopped

x-node: &node
  build: ..
  command: ["serve", "--listen", ":8080"]
  environment:
    ACCRETE_TOKEN: ${ACCRETE_TOKEN:?set ACCRETE_TOKEN to a secret}
    ACCRETE_NATS: nats://nats1:4222,nats://nats2:4222,nats://nats3:4222
  depends_on: [nats1, nats2, nats3]
  restart: unless-stopped
  stop_grace_period: 2m

services:
  nats1:
    <<: *nats
    environment: {SERVER_NAME: nats1}
    volumes: ["./nats.conf:/etc/nats/accrete.conf:ro", "nats1:/data"]
  nats2:
    <<: *nats
    environment: {SERVER_NAME: nats2}
    volumes: ["./nats.conf:/etc/nats/accrete.conf:ro", "nats2:/data"]
  nats3:
    <<: *nats
    environment: {SERVER_NAME: nats3}
    volumes: ["./nats.conf:/etc/nats/accrete.conf:ro", "nats3:/data"]
  node1:
    <<: *node
    ports: ["127.0.0.1:8080:8080"]
  node2:
    <<: *node
    ports: ["127.0.0.1:8081:8080"]

volumes:
  nats1:
  nats2:
  nats3:
