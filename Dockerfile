ARG GO_IMAGE=docker.io/library/golang:1.26

# The builder runs on the machine's own architecture and cross-compiles.
FROM --platform=$BUILDPLATFORM $GO_IMAGE AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION=dev
RUN CGO_ENABLED=0 GOOS=linux GOARCH=$TARGETARCH go build -trimpath \
    -ldflags "-s -w -X brood.dev/brood/cmd/internal/version.stamped=$VERSION" -o /out/brood ./cmd/brood
# Hooks that are called over HTTPS need the builder's root certificates, if it has any.
RUN roots=/etc/ssl/certs/ca-certificates.crt; \
    if [ -e $roots ]; then mkdir -p /out/etc/ssl/certs && cp $roots /out$roots; fi

FROM scratch
COPY --from=build /out/ /
USER 65532:65532
ENTRYPOINT ["/brood"]
