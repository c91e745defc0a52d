package cli

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/spf13/pflag"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
	"github.com/twmb/franz-go/pkg/sr"

	"example.com/accrete/internal/cli/cmdline"
	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/kafka"
	"example.com/accrete/internal/kafka/serde"
)

// kafkaFlags is the ways of telling a server of Kafka.
type kafkaFlags struct {
	brokers, topics []string

	tls                           bool
	authority, certificate, key   string
	mechanism, user, passwordFile string
	registry, registryAuthority   string

	config kafka.Config // what they amount to
}

func (f *kafkaFlags) section() cmdline.Section {
	flags := cmdline.NewSection("With Kafka")
	flags.StringSliceVar(&f.brokers, "kafka", nil, "let models read and write topics at these comma-separated `BROKERS`")
	flags.StringSliceVar(&f.topics, "kafka-topics", nil, "allow only topics like these `PATTERNS`, such as {model}.*")
	flags.BoolVar(&f.tls, "kafka-tls", false, "speak TLS to the brokers, as the next two flags also do")
	flags.StringVar(&f.authority, "kafka-ca", "", "trust brokers signed by the certificate in `FILE`")
	flags.StringVar(&f.certificate, "kafka-cert", "", "show the brokers and the registry the certificate in `FILE`")
	flags.StringVar(&f.key, "kafka-key", "", "the `FILE` with that certificate's key")
	flags.Var(cmdline.Choice(&f.mechanism, "plain", "scram-sha-256", "scram-sha-512"), "kafka-sasl",
		"log in by `MECHANISM`: plain, scram-sha-256 or scram-sha-512")
	flags.StringVar(&f.user, "kafka-user", "", "the `NAME` to log in with")
	flags.StringVar(&f.passwordFile, "kafka-password-file", "", "the `FILE` with its password (or ACCRETE_KAFKA_PASSWORD)")
	flags.StringVar(&f.registry, "kafka-registry", "",
		"read Avro by the schema registry at `URL` (or ACCRETE_KAFKA_REGISTRY, if it holds user:password@)")
	flags.StringVar(&f.registryAuthority, "kafka-registry-ca", "", "trust a registry signed by the certificate in `FILE`")
	return flags
}

func (f *kafkaFlags) read(flags *pflag.FlagSet) (err error) {
	config := &f.config
	if len(f.brokers) == 0 {
		flags.Visit(func(flag *pflag.Flag) {
			if strings.HasPrefix(flag.Name, "kafka") {
				err = cmdline.Misuse("--%s needs brokers; name them with --kafka, or leave it out", flag.Name)
			}
		})
		return err
	}
	for _, broker := range f.brokers {
		if broker = strings.TrimSpace(broker); broker == "" || strings.ContainsAny(broker, "/@") {
			return cmdline.Misuse("--kafka takes brokers as HOST:PORT, with no scheme or password; " +
				"see --kafka-tls and --kafka-sasl for those")
		}
		config.Brokers = append(config.Brokers, broker)
	}
	for _, pattern := range f.topics {
		if _, err := path.Match(pattern, ""); err != nil {
			return cmdline.Misuse("--kafka-topics has %q; write a topic's name, with * for any text", pattern)
		}
		config.Topics = append(config.Topics, strings.TrimSpace(pattern))
	}
	if f.tls || f.authority+f.certificate+f.key != "" {
		if config.TLS, err = f.tlsConfig("--kafka-ca", f.authority); err != nil {
			return err
		}
	}
	if config.SASL, err = f.login(); err == nil {
		config.Registry, err = f.openRegistry()
	}
	return err
}

func (f *kafkaFlags) start(node *cluster.Node, log *slog.Logger) (*kafka.Service, error) {
	if f.config.Log = log; f.mechanism == "plain" && f.config.TLS == nil {
		log.Warn("the password for Kafka crosses the network unencrypted; add --kafka-tls")
	}
	return kafka.Start(node, f.config)
}

func (f *kafkaFlags) tlsConfig(flag, authority string) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if authority != "" {
		text, err := os.ReadFile(authority)
		if err != nil {
			return nil, cmdline.ExplainPath(err, "check the name given to "+flag)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("%s holds no certificate; give %s a PEM file", authority, flag)
		}
	}
	if f.certificate+f.key != "" {
		own, err := tls.LoadX509KeyPair(f.certificate, f.key)
		if err != nil {
			return nil, fmt.Errorf("cannot read the certificate: %w; "+
				"give --kafka-cert and --kafka-key a matching pair of PEM files", err)
		}
		config.Certificates = []tls.Certificate{own}
	}
	return config, nil
}

func (f *kafkaFlags) login() (sasl.Mechanism, error) {
	password := os.Getenv("ACCRETE_KAFKA_PASSWORD")
	if f.passwordFile != "" {
		text, err := os.ReadFile(f.passwordFile)
		if err != nil {
			return nil, cmdline.ExplainPath(err, "check the name given to --kafka-password-file")
		}
		password = strings.TrimRight(string(text), "\r\n")
	}
	switch {
	case f.mechanism+f.user+f.passwordFile == "":
		return nil, nil
	case f.mechanism == "" || f.user == "" || password == "":
		return nil, cmdline.Misuse("logging in to Kafka takes --kafka-sasl, --kafka-user, and " +
			"ACCRETE_KAFKA_PASSWORD or --kafka-password-file; give all three")
	case f.mechanism == "plain":
		return plain.Auth{User: f.user, Pass: password}.AsMechanism(), nil
	case f.mechanism == "scram-sha-256":
		return scram.Auth{User: f.user, Pass: password}.AsSha256Mechanism(), nil
	}
	return scram.Auth{User: f.user, Pass: password}.AsSha512Mechanism(), nil
}

// openRegistry takes the credentials out of the URL, which errors quote.
func (f *kafkaFlags) openRegistry() (*serde.Registry, error) {
	given := cmp.Or(f.registry, os.Getenv("ACCRETE_KAFKA_REGISTRY"))
	if given == "" {
		return nil, nil
	}
	address, err := url.Parse(given)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, cmdline.Misuse("--kafka-registry is not a URL; write it as https://HOST:PORT, " +
			"with any / or # in a password escaped as %%2F or %%23")
	}
	config, err := f.tlsConfig("--kafka-registry-ca", f.registryAuthority)
	if err != nil {
		return nil, err
	}
	opts := []sr.ClientOpt{sr.DialTLSConfig(config), sr.UserAgent("accrete")}
	if password, _ := address.User.Password(); address.User != nil {
		opts, address.User = append(opts, sr.BasicAuth(address.User.Username(), password)), nil
	}
	client, err := sr.NewClient(append(opts, sr.URLs(address.String()))...)
	return serde.NewRegistry(client), err
}
