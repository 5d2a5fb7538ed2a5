FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /out/feint ./cmd/feint && mkdir -m 1777 /out/tmp /out/data

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/ /
ENV FEINT_HOME=/data
# Hugging Face Spaces runs a container as this user.
USER 1000
# The gym by default: on 7860 for Spaces, and on 8000 for OpenEnv's tools.
EXPOSE 7860 8000
ENTRYPOINT ["/feint"]
CMD ["gym", "--addr", "0.0.0.0:7860", "--addr", "0.0.0.0:8000"]
