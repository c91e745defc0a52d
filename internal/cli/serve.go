package cli

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/accrete/internal/cli/cmdline"
	"example.com/accrete/internal/cli/terminal"
	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/server"
	"example.com/accrete/internal/server/alert"
	"example.com/accrete/learners"
)

type serveCommand struct {
	con    *terminal.Console
	node   cluster.Config
	server server.Config
	tokens tokenFlags
	kafka  kafkaFlags

	listen, certificate, key string
	logFormat                string
	logLevel                 slog.Level
}

func newServeCommand(con *terminal.Console) *cobra.Command {
	c := &serveCommand{
		con:    con,
		node:   cluster.Config{Kinds: learners.All()}.WithDefaults(),
		server: server.Config{Kinds: learners.All()}.WithDefaults(),
	}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve models that keep learning, over HTTP",
		Long: `Serve runs models behind an HTTP API, with a dashboard at /. Rows are on disk
before they are acknowledged, and are learned exactly once.

Alone, it needs nothing else. With --nats, any number of servers share all models.`,
		Example: `  accrete serve
  ACCRETE_TOKEN=secret accrete serve --listen :8080 --nats nats://a,nats://b,nats://c`,
		Args: cmdline.ExactArgs(0, "upload models with PUT /v1/models/NAME/file"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			c.server.Version = cmd.Root().Version
			if err := c.checkFlags(cmd.Flags()); err != nil {
				return err
			}
			return c.run(cmd.Context())
		},
	}
	c.addFlags(cmd.Flags())
	cmdline.AddSections(con, cmd, c.accessSection(), c.limitSection(), c.clusterSection(), c.kafka.section())
	return cmd
}

func (c *serveCommand) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&c.listen, "listen", "127.0.0.1:8080", "the `ADDRESS` to listen on; any but loopback needs a token")
	flags.StringVar(&c.node.Folder, "data", "accrete-data",
		"the `FOLDER` that keeps the models and their logs; with --nats, only caches")
	every := func(d *time.Duration) pflag.Value { return cmdline.Duration(d, time.Millisecond) }
	flags.Var(every(&c.node.CheckpointEvery), "checkpoint", "store each changed model every `TIME`")
	flags.Var(every(&c.node.SnapshotEvery), "snapshot", "take a snapshot of each changed model every `TIME`")
	flags.Var(every(&c.node.MergeEvery), "merge", "merge each model's shards every `TIME`")
	flags.Var(cmdline.Choice(&c.logFormat, "json", "text"), "log-format",
		"log in `FORMAT`: json or text (default: text on a terminal)")
	flags.TextVar(&c.logLevel, "log-level", slog.LevelInfo,
		"the least `LEVEL` to log: debug, which has every request, info, warn or error")
	flags.StringVar(&c.server.Alerts.Webhook, "webhook", "",
		"post each alert to this `URL` when it fires and resolves (or ACCRETE_WEBHOOK)")
	cmdline.Offer(flags, "log-level", "debug", "info", "warn", "error")
}

func (c *serveCommand) accessSection() cmdline.Section {
	flags := cmdline.NewSection("Access")
	c.tokens.addFlags(flags.FlagSet)
	flags.StringVar(&c.certificate, "tls-cert", "", "serve HTTPS with the certificate in `FILE`")
	flags.StringVar(&c.key, "tls-key", "", "the `FILE` with that certificate's key")
	flags.StringSliceVar(&c.server.Hosts, "allow-host", nil,
		"on loopback, also answer to these host `NAMES`, as behind a proxy")
	flags.Var(cmdline.Size(&c.server.AuditSize), "audit-size",
		"past this `SIZE`, the audit log drops its oldest sums and denials")
	return flags
}

func (c *serveCommand) limitSection() cmdline.Section {
	flags := cmdline.NewSection("Limits")
	flags.Var(cmdline.Duration(&c.server.Timeout, time.Millisecond), "timeout",
		"the longest `TIME` to read a request, and again to answer it")
	flags.Var(cmdline.Size(&c.server.MaxBody), "max-body", "the greatest `SIZE` of a request's rows")
	flags.Var(cmdline.Size(&c.server.MaxFile), "max-file", "the greatest `SIZE` of an uploaded model")
	flags.Var(cmdline.Count(&c.server.MaxRequests, 1), "max-requests",
		"answer 429 past `N` requests at once that write, or N that read")
	flags.Var(cmdline.Count(&c.node.MaxModels, 1), "max-models", "keep at most `N` models")
	flags.Var(cmdline.Duration(&c.node.IdleAfter, time.Second), "idle",
		"unload a model that has not been used for this `TIME`")
	flags.Var(cmdline.Count(&c.node.MaxIdle, 1), "max-idle", "unload sooner if more than `N` models are not in use")
	flags.Var(cmdline.Size(&c.node.MaxMemory), "max-memory", "the greatest `SIZE` in memory that each model may ask for")
	flags.Var(cmdline.Size(&c.node.MaxBacklog), "max-backlog", "answer 429 while a model's log is past this `SIZE`")
	flags.Var(cmdline.Size(&c.node.MaxDisk), "max-disk",
		"answer 507 to new data near this `SIZE` in storage (default: what the disk or NATS allows)")
	return flags
}

var clusterFlags = []string{"nats-creds", "nats-ca", "nats-cert", "nats-key", "replicas"}

func (c *serveCommand) clusterSection() cmdline.Section {
	flags, n := cmdline.NewSection("In a cluster"), &c.node
	flags.StringVar(&n.URL, "nats", "",
		"share the models through the NATS servers at these comma-separated `URLS` (or ACCRETE_NATS)")
	flags.StringVar(&n.Credentials, "nats-creds", "", "the NATS credentials `FILE`")
	flags.StringVar(&n.RootCA, "nats-ca", "", "trust NATS servers signed by the certificate in `FILE`")
	flags.StringVar(&n.Certificate, "nats-cert", "", "show NATS the certificate in `FILE`")
	flags.StringVar(&n.Key, "nats-key", "", "the `FILE` with that certificate's key")
	flags.Var(cmdline.Count(&n.Replicas, 1), "replicas",
		"have NATS keep `N` copies of what is created (default: 3 on a NATS cluster, else 1)")
	flags.StringVar(&n.Name, "node", "", "this server's `NAME` in statuses (default: its host and port)")
	flags.Var(cmdline.Duration(&n.Lease, time.Second), "lease",
		"take over a silent server's shards after this `TIME`; the first server fixes it")
	return flags
}

func (c *serveCommand) checkFlags(flags *pflag.FlagSet) (err error) {
	c.node.URL = cmp.Or(c.node.URL, os.Getenv("ACCRETE_NATS"))
	for _, name := range clusterFlags {
		if c.node.URL == "" && flags.Changed(name) {
			return cmdline.Misuse("--%s is for a NATS cluster; add --nats, or leave it out", name)
		}
	}
	if c.node.URL != "" && !flags.Changed("data") {
		c.node.Folder = ""
	}
	switch {
	case c.node.URL == "" && c.node.Folder == "":
		return cmdline.Misuse("--data is empty; name a folder")
	case (c.certificate == "") != (c.key == ""), (c.node.Certificate == "") != (c.node.Key == ""):
		return cmdline.Misuse("a certificate and its key go together; give both files")
	case max(c.server.MaxBody, c.server.MaxFile) > server.LargestBody:
		return cmdline.Misuse("--max-body and --max-file can be at most %s", cmdline.SpellSize(server.LargestBody))
	case c.node.Replicas > 5:
		return cmdline.Misuse("--replicas is %d; NATS keeps at most 5", c.node.Replicas)
	}
	hook := &c.server.Alerts.Webhook
	if *hook = cmp.Or(*hook, strings.TrimSpace(os.Getenv("ACCRETE_WEBHOOK"))); *hook != "" {
		if err := alert.CheckWebhook(*hook); err != nil {
			return cmdline.Misuse("the webhook %v", err)
		}
	}
	if err := c.kafka.read(flags); err != nil {
		return err
	}
	c.server.Tokens, err = c.tokens.read()
	return err
}

// gcPercent is half of Go's own. A server's heap is mostly models, which are large and hold few
// pointers, so collecting often costs little and saves much.
const gcPercent = 50

func (c *serveCommand) run(ctx context.Context) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once, which loses nothing
	hangups := make(chan os.Signal, 1)
	if c.tokens.path != "" {
		signal.Notify(hangups, syscall.SIGHUP)
		defer signal.Stop(hangups)
	}

	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	certificates, err := c.certificates()
	if err != nil {
		return err
	}
	listener, err := c.openListener()
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }() // serving closes it too
	log := c.newLog()
	c.node.Log, c.server.Log = log, log
	node, err := cluster.Open(ctx, c.node)
	if err != nil {
		return err
	}
	if c.server.Kafka, err = c.kafka.start(node, log); err != nil {
		return errors.Join(err, node.Close(ctx))
	}
	scheme := "http://"
	if certificates != nil {
		scheme = "https://"
	} else if !c.server.Local {
		log.Warn("tokens and rows cross the network unencrypted; add --tls-cert and --tls-key, unless a proxy does that")
	}
	log.Info("serving", "url", scheme+listener.Addr().String(), "node", c.node.Name)
	s := server.New(node, c.server)
	if c.tokens.path != "" {
		go c.tokens.watch(ctx, s, hangups)
	}
	err = s.Serve(ctx, listener, certificates...)

	log.Info("storing checkpoints and stopping")
	c.server.Kafka.Close()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), c.server.Timeout)
	defer cancel()
	return errors.Join(err, node.Close(ctx))
}

func (c *serveCommand) certificates() ([]tls.Certificate, error) {
	if c.certificate == "" {
		return nil, nil
	}
	certificate, err := tls.LoadX509KeyPair(c.certificate, c.key)
	if err != nil {
		return nil, fmt.Errorf("cannot read the certificate: %w; give --tls-cert and --tls-key a matching pair of PEM files",
			err)
	}
	return []tls.Certificate{certificate}, nil
}

// openListener judges the address before listening on it.
func (c *serveCommand) openListener() (net.Listener, error) {
	address, err := net.ResolveTCPAddr("tcp", c.listen)
	if err != nil {
		return nil, cmdline.Misuse("--listen is %q (%v); use a host and port, such as 127.0.0.1:8080", c.listen, err)
	}
	if c.server.Local = address.IP.IsLoopback(); !c.server.Local && len(c.server.Tokens) == 0 {
		return nil, cmdline.Misuse("other machines could reach %s, so it needs a token; "+
			"set ACCRETE_TOKEN, or listen on 127.0.0.1", c.listen)
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; give --listen another address", err)
	}
	host, _ := os.Hostname() // the name is only shown
	c.node.Name = cmp.Or(c.node.Name, host+":"+strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	return listener, nil
}

func (c *serveCommand) newLog() *slog.Logger {
	options := &slog.HandlerOptions{Level: c.logLevel}
	if c.logFormat == "text" || c.logFormat == "" && terminal.IsTerminal(c.con.Stderr) {
		return slog.New(slog.NewTextHandler(c.con.Stderr, options))
	}
	return slog.New(slog.NewJSONHandler(c.con.Stderr, options))
}
