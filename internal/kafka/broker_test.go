//go:build kafka

package kafka

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/rig"
)

const brokerVersion = "4.2.0"

// classPath has Maven fetch Apache Kafka into the user's cache folder, unless it is there.
func classPath(t *testing.T) string {
	cache, err := os.UserCacheDir()
	rig.Must(t, err)
	cache = filepath.Join(cache, "accrete")
	list := filepath.Join(cache, "kafka-"+brokerVersion+".classpath")
	if _, err := os.Stat(list); err != nil {
		pom := write(t, t.TempDir(), "pom.xml", `<project><modelVersion>4.0.0</modelVersion>
			<groupId>test</groupId><artifactId>broker</artifactId><version>1</version><dependencies><dependency>
			<groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>`+brokerVersion+`</version>
			</dependency></dependencies></project>`)
		execute(t, "mvn", "-B", "-q", "-f", pom, "-Dmaven.repo.local="+filepath.Join(cache, "maven"),
			"dependency:build-classpath", "-Dmdep.outputFile="+list)
	}
	text, err := os.ReadFile(list)
	rig.Must(t, err)
	return string(text)
}

func write(t *testing.T, folder, name, text string) (path string) {
	path = filepath.Join(folder, name)
	rig.Must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func execute(t *testing.T, program string, args ...string) {
	if out, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, out)
	}
}

// newCertificate returns one for loopback, with its key in PEM, and a client's trust in it.
func newCertificate(t *testing.T) (both string, trust *tls.Config) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	rig.Must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	template.Subject.CommonName = "broker"
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	rig.Must(t, err)
	secret, err := x509.MarshalPKCS8PrivateKey(key)
	rig.Must(t, err)
	public := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	trust = &tls.Config{RootCAs: x509.NewCertPool()}
	trust.RootCAs.AppendCertsFromPEM(public)
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret})) + string(public), trust
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Must(t, err)
	defer func() { _ = listener.Close() }()
	return listener.Addr().String()
}

const brokerSettings = `process.roles=broker,controller
node.id=1
log.dirs=%[1]s/data
listeners=OPEN://%[2]s,SECURE://%[3]s,CONTROLLER://%[4]s
advertised.listeners=OPEN://%[2]s,SECURE://%[3]s
listener.security.protocol.map=OPEN:PLAINTEXT,SECURE:SASL_SSL,CONTROLLER:PLAINTEXT
inter.broker.listener.name=OPEN
controller.listener.names=CONTROLLER
controller.quorum.voters=1@%[4]s
auto.create.topics.enable=false
offsets.topic.num.partitions=1
offsets.topic.replication.factor=1
transaction.state.log.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
ssl.keystore.type=PEM
ssl.keystore.location=%[1]s/broker.pem
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-512
listener.name.secure.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_a="p";
listener.name.secure.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
`

// A broker is Apache Kafka on loopback, with one open listener and one for TLS and SASL.
type broker struct {
	open, secure string
	trust        *tls.Config
	args         []string
	process      *exec.Cmd
}

func startBroker(t *testing.T) *broker {
	b, folder := &broker{open: freeAddress(t), secure: freeAddress(t)}, t.TempDir()
	var certificate string
	certificate, b.trust = newCertificate(t)
	write(t, folder, "broker.pem", certificate)
	settings := write(t, folder, "server.properties",
		fmt.Sprintf(brokerSettings, filepath.ToSlash(folder), b.open, b.secure, freeAddress(t)))
	java := []string{"-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", classPath(t)}
	execute(t, "java", append(java, "kafka.tools.StorageTool", "format", "--cluster-id", "accrete-test-cluster-A",
		"--config", settings, "--add-scram", "SCRAM-SHA-512=[name=a,password=s]")...)
	b.args = append(java, "kafka.Kafka", settings)
	t.Cleanup(b.kill)
	b.start(t)
	return b
}

func (b *broker) start(t *testing.T) {
	b.process = exec.Command("java", b.args...)
	b.process.Stderr = os.Stderr
	rig.Must(t, b.process.Start())
	client, err := kgo.NewClient(kgo.SeedBrokers(b.open))
	rig.Must(t, err)
	defer client.Close()
	for deadline := time.Now().Add(3 * time.Minute); client.Ping(t.Context()) != nil; time.Sleep(time.Second / 4) {
		if time.Now().After(deadline) {
			t.Fatal("the broker did not start")
		}
	}
}

func (b *broker) kill() {
	if b.process.Process != nil && b.process.Process.Kill() == nil {
		_ = b.process.Wait() // it was killed
	}
}

func TestRealBroker(t *testing.T) {
	b := startBroker(t)
	config := Config{
		Brokers: []string{b.secure}, TLS: b.trust, SASL: scram.Auth{User: "a", Pass: "s"}.AsSha512Mechanism(),
		Period: 100 * time.Millisecond,
	}
	t.Run("scenarios", func(t *testing.T) { runScenarios(t, config) })

	config.SASL = plain.Auth{User: "a", Pass: "p"}.AsMechanism()
	s := newSite(t, config)
	topic := s.topic("rows", 1)
	s.attach(cluster.Topics{Rows: topic})
	s.send(topic, counting(0, 50)...)
	s.settle(50, 0)
	b.kill()
	s.awaitError("cannot reach Kafka")
	b.start(t)
	s.send(topic, counting(50, 100)...)
	rig.Want(t, "steps between labels", s.settle(100, 0).Metrics["repeat_mae"], 1)

	s.config.SASL = plain.Auth{User: "a", Pass: "wrong"}.AsMechanism()
	s.pause(func() {})
	s.awaitError("SASL_AUTHENTICATION_FAILED")
}
