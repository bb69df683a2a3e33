# From the root of the repository: docker build -f deploy/Dockerfile -t facetry .
FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo install --locked --path . --root /out

FROM debian:bookworm-slim
COPY --from=build /out/bin/facetry /usr/local/bin/facetry
RUN install -d -o 10001 -g 10001 -m 0700 /var/lib/facetry
USER 10001:10001
# This address is not loopback, so the daemon starts only with FACETRY_TOKEN or FACETRY_OPEN=true.
# The store is a folder within the volume, whose root may hold lost+found.
ENV FACETRY_LISTEN=0.0.0.0:7411 FACETRY_DATA=/var/lib/facetry/store FACETRY_LOG_JSON=true
VOLUME /var/lib/facetry
EXPOSE 7411
ENTRYPOINT ["facetry"]
CMD ["serve"]
