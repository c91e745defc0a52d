//go:build unix

package cli

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	"example.com/accrete/internal/rig"
)

func TestKafkaOverTLSWithSASL(t *testing.T) {
	t.Parallel()
	mock := srfake.NewRegistry(srfake.WithAuth("Basic dTpw")) // u:p
	const schema = `{"type": "record", "name": "r", "fields": [{"name": "y", "type": "int"}]}`
	mock.SeedSchema("in-value", 1, 1, sr.Schema{Schema: schema})
	registry := httptest.NewTLSServer(mock.Handler())
	t.Cleanup(registry.Close)
	fake, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "in"), kfake.EnableSASL(),
		kfake.TLS(&tls.Config{Certificates: registry.TLS.Certificates, ClientAuth: tls.RequireAnyClientCert}),
		kfake.Superuser("PLAIN", "a", "p w"), kfake.Superuser("SCRAM-SHA-256", "b", "p w"),
		kfake.Superuser("SCRAM-SHA-512", "c", "p w"))
	rig.Must(t, err)
	t.Cleanup(fake.Close)
	trust := &tls.Config{RootCAs: x509.NewCertPool(), Certificates: registry.TLS.Certificates}
	trust.RootCAs.AddCert(registry.Certificate())
	client, err := kgo.NewClient(kgo.SeedBrokers(fake.ListenAddrs()...), kgo.DialTLSConfig(trust),
		kgo.SASL(plain.Auth{User: "a", Pass: "p w"}.AsMechanism()))
	rig.Must(t, err)
	defer client.Close()
	for range 100 { // so that the first are learned without a pause
		client.Produce(t.Context(), &kgo.Record{Topic: "in", Value: []byte{0, 0, 0, 0, 1, 2}}, nil)
	}
	rig.Must(t, client.Flush(t.Context()))

	for mechanism, user := range map[string]string{"plain": "a", "scram-sha-256": "b", "scram-sha-512": "c"} {
		t.Run(mechanism, func(t *testing.T) {
			f := newFolder(t)
			f.writeCertificate()
			f.write("password", "p w\n")
			url, stop := f.serve("--kafka " + fake.ListenAddrs()[0] + " --kafka-topics in --kafka-ca cert.pem " +
				"--kafka-cert cert.pem --kafka-key key.pem --kafka-password-file password --kafka-registry-ca cert.pem " +
				"--kafka-sasl " + mechanism + " --kafka-user " + user +
				" --kafka-registry " + strings.Replace(registry.URL, "//", "//u:p@", 1))
			defer stop()
			const settings = `{"target": "y", "params": {"preset": "fast"}, "kafka": {"rows": "in"}}`
			learned := regexp.MustCompile(`"rows":[1-9]`)
			for listing, start := "", time.Now(); !learned.MatchString(listing); time.Sleep(50 * time.Millisecond) {
				if listing = put(t, url+"/v1/models/m", settings); time.Since(start) > time.Minute {
					t.Fatal(listing)
				}
			}
		})
	}
}

func put(t *testing.T, url, body string) string {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPut, url, strings.NewReader(body))
	rig.Must(t, err)
	reply, err := http.DefaultClient.Do(request)
	rig.Must(t, err)
	defer func() { _ = reply.Body.Close() }()
	text, err := io.ReadAll(reply.Body)
	rig.Must(t, err)
	return string(text)
}

func TestKafkaFlagsThatCannotWork(t *testing.T) {
	f := newFolder(t)
	const serve = "serve --listen 127.0.0.1:0 "
	f.fails(serve+"--kafka-tls", "name them with --kafka")
	f.fails(serve+"--kafka SASL_SSL://127.0.0.1:1", "HOST:PORT")
	f.fails(serve+"--kafka 127.0.0.1:1 --kafka-sasl plain", "give all three")
	f.fails(serve+"--kafka 127.0.0.1:1 --kafka-registry 127.0.0.1:1", "not a URL")
}
