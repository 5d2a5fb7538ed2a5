#!/usr/bin/env bash
# Builds an archive and a wheel for each platform, and their checksums, in dist/release.
set -euo pipefail
venv=$1 version=$(sed -n 's/^version = "\(.*\)"/\1/p' pyproject.toml) out=$PWD/dist/release
rm -rf "$out"
for platform in ${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64}; do
	export GOOS=${platform%/*} GOARCH=${platform#*/} CGO_ENABLED=0
	name=feint-$version-$GOOS-$GOARCH
	go build -trimpath -ldflags="-s -w -X main.release=$version" -o "$out/$name/" ./cmd/feint
	cp -r README.md CHANGELOG.md LICENSE docs "$out/$name"
	if [[ $GOOS == windows ]]; then
		(cd "$out" && "$venv/bin/python" -m zipfile -c "$name.zip" "$name")
	else
		tar -czf "$out/$name.tar.gz" -C "$out" "$name"
	fi
	rm -r "${out:?}/$name"
	"$venv/bin/uv" build --quiet --wheel --no-build-isolation --python "$venv" --out-dir "$out"
done
cd "$out" && shasum -a 256 feint-* >SHA256SUMS
