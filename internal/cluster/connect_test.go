package cluster

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

func TestUnusableServersAreRefused(t *testing.T) {
	t.Parallel()
	_, err := Open(t.Context(), Config{URL: startNATS(t, server.Options{})})
	wantError(t, err, "no JetStream")
	_, err = Open(t.Context(), Config{URL: startNATS(t, server.Options{JetStream: true}), Replicas: 3})
	wantError(t, err, "--replicas 1")

	r := open(t, Config{})
	_, err = Open(t.Context(), r.config)
	wantError(t, err, "another server is using")
}

func TestTheSampleConfigurationSyncsEveryWrite(t *testing.T) {
	t.Setenv("SERVER_NAME", "nats1")
	options, err := server.ProcessConfigFile("../../deploy/nats.conf")
	must(t, err)
	got := []any{options.JetStream, options.SyncAlways, len(options.Routes)}
	want(t, "JetStream, syncing and routes", got, "[true true 3]")
}

// selfSigned writes a certificate for loopback, which is its own authority, and its key.
func selfSigned(t *testing.T) (certificate, key string) {
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA: true, BasicConstraintsValid: true,
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	secret, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	certificate, key = filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	must(t, os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), 0o600))
	must(t, os.WriteFile(key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret}), 0o600))
	return certificate, key
}

func TestPasswordAndMutualTLS(t *testing.T) {
	t.Parallel()
	certificate, key := selfSigned(t)
	files := server.TLSConfigOpts{CertFile: certificate, KeyFile: key, CaFile: certificate, Verify: true}
	secure, err := server.GenTLSConfig(&files)
	must(t, err)
	want(t, "clients are verified", secure.ClientAuth, tls.RequireAndVerifyClientCert)
	options := server.Options{JetStream: true, TLSConfig: secure, TLSTimeout: 60, AuthTimeout: 60, Username: "u",
		Password: "right"}
	url := startNATS(t, options)
	as := func(password string) string { return strings.Replace(url, "://", "://u:"+password+"@", 1) }
	for _, config := range []Config{
		{URL: as("hunter2"), RootCA: certificate, Certificate: certificate, Key: key},
		{URL: as("right"), RootCA: certificate},
		{URL: as("right"), Certificate: certificate, Key: key},
		{URL: as("hunter2") + "%"},
	} {
		_, err := Open(t.Context(), config)
		if wantError(t, err, "cannot connect to NATS"); err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%v shows the password", err)
		}
	}
	r := open(t, Config{URL: as("right"), RootCA: certificate, Certificate: certificate, Key: key})
	want(t, "rows", r.learn(r.create("m", plan(1)), 3), 3)
}
