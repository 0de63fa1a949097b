package proxy

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"os"
	"path"

	"github.com/trialbox/trialbox/internal/sandbox"
)

const certificates = "/etc/ssl/certs/ca-certificates.crt"

// Trust gives the host's trusted certificates to a sandbox that has none, and returns the variables that lead to them.
func Trust(ctx context.Context, box sandbox.Sandbox) (env []string, _ error) {
	found := false
	err := box.Walk(ctx, path.Dir(certificates), func(sandbox.File, io.Reader) error {
		found = true
		return fs.ErrExist
	})
	if found {
		return nil, nil
	}
	bundle := hostCertificates()
	if err != nil || len(bundle) == 0 {
		return nil, err
	}
	for _, name := range []string{"SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS", "PIP_CERT", "REQUESTS_CA_BUNDLE"} {
		env = append(env, name+"="+certificates)
	}
	return env, box.Put(ctx, func(emit sandbox.FileFunc) error {
		return emit(sandbox.File{Path: certificates, Mode: 0o644, Size: int64(len(bundle))}, bytes.NewReader(bundle))
	})
}

// hostCertificates returns the host's bundle, if it has one. Package x509 does not give out those that it finds.
func hostCertificates() []byte {
	for _, name := range []string{os.Getenv("SSL_CERT_FILE"), certificates, "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"} {
		if bundle, err := os.ReadFile(name); err == nil {
			return bundle
		}
	}
	return nil
}
