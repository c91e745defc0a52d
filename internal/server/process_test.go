//go:build soak && unix

package server

import (
	"bufio"
	"encoding/json"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// The test binary becomes a NATS server when this names a configuration file.
const natsVariable = "ACCRETE_TEST_NATS"

var accretePath string

func TestMain(m *testing.M) {
	if config := os.Getenv(natsVariable); config != "" {
		runNATS(config)
	}
	folder, err := os.MkdirTemp("", "accrete-soak-")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(folder) }()
	accretePath = filepath.Join(folder, "accrete")
	if out, err := exec.Command("go", "build", "-o", accretePath, "../../cmd/accrete").CombinedOutput(); err != nil {
		log.Fatalf("%v\n%s", err, out)
	}
	m.Run()
}

func runNATS(config string) {
	options, err := natsserver.ProcessConfigFile(config)
	if err != nil {
		log.Fatal(err)
	}
	server, err := natsserver.NewServer(options)
	if err != nil {
		log.Fatal(err)
	}
	server.Start()
	select {}
}

// A process is a program that a test may kill and start again.
type process struct {
	t    testing.TB
	args []string
	env  []string

	mu  sync.Mutex
	cmd *exec.Cmd
	url string // of accrete serve, once it says so
	log strings.Builder
}

func newProcess(t testing.TB, env []string, args ...string) *process {
	p := &process{t: t, args: args, env: env}
	t.Cleanup(func() {
		if p.kill(); t.Failed() {
			t.Logf("%v:\n%s", args, p.logged())
		}
	})
	return p
}

func (p *process) start() *process {
	cmd := exec.Command(p.args[0], p.args[1:]...)
	cmd.Env = append(os.Environ(), p.env...)
	stderr, w, err := os.Pipe()
	must(p.t, err)
	cmd.Stderr = w
	must(p.t, cmd.Start())
	must(p.t, w.Close())
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cmd, p.url = cmd, ""
	go func() {
		defer func() { _ = stderr.Close() }()
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			var line struct{ Msg, URL string }
			p.mu.Lock()
			fmt.Fprintln(&p.log, lines.Text())
			if json.Unmarshal(lines.Bytes(), &line) == nil && line.Msg == "serving" && p.cmd == cmd {
				p.url = line.URL
			}
			p.mu.Unlock()
		}
	}()
	return p
}

func (p *process) logged() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.String()
}

// now returns a client for wherever the server is listening, if it is.
func (p *process) now() client {
	p.mu.Lock()
	defer p.mu.Unlock()
	return client{TB: p.t, url: p.url}
}

func (p *process) ready() client {
	p.t.Helper()
	waitFor(p.t, "the server to start", func() bool { return p.now().url != "" })
	return p.now()
}

func (p *process) signal(s syscall.Signal) { must(p.t, p.cmd.Process.Signal(s)) }

// end sends a signal, and returns the exit's error.
func (p *process) end(s syscall.Signal) error {
	if p.cmd == nil || p.cmd.ProcessState != nil {
		return nil
	}
	p.signal(s)
	return p.cmd.Wait()
}

func (p *process) kill() { _ = p.end(syscall.SIGKILL) }

func serve(t testing.TB, flags ...string) *process {
	return newProcess(t, nil, append([]string{accretePath, "serve", "--listen", "127.0.0.1:0"}, flags...)...)
}

// run returns the output of a command that must succeed.
func run(t testing.TB, args ...string) string {
	t.Helper()
	out, err := exec.Command(accretePath, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("accrete %v: %v\n%s", args, err, out)
	}
	return string(out)
}

// A natsCluster is three NATS servers on loopback, each in a process of its own.
type natsCluster struct {
	t       testing.TB
	servers map[string]*process // by name
	folders []string
	urls    string
}

func startNATS(t testing.TB) *natsCluster {
	c, ports := &natsCluster{t: t, servers: map[string]*process{}}, freePorts(t, 6)
	self, err := os.Executable()
	must(t, err)
	for i, name := range []string{"a", "b", "c"} {
		folder := t.TempDir()
		c.folders = append(c.folders, folder)
		config := filepath.Join(folder, "nats.conf")
		must(t, os.WriteFile(config, fmt.Appendf(nil, `
			server_name: %s
			listen: 127.0.0.1:%d
			jetstream { store_dir: %q }
			cluster { name: test, listen: 127.0.0.1:%d
			routes: [nats://127.0.0.1:%d, nats://127.0.0.1:%d, nats://127.0.0.1:%d] }`,
			name, ports[i], folder, ports[3+i], ports[3], ports[4], ports[5]), 0o600))
		c.servers[name] = newProcess(t, []string{natsVariable + "=" + config}, self).start()
		c.urls += fmt.Sprintf(",nats://127.0.0.1:%d", ports[i])
	}
	c.urls = c.urls[1:]
	c.jetStream()
	return c
}

// freePorts avoids those that the system hands out, which a server could lose while it is down.
func freePorts(t testing.TB, n int) (ports []int) {
	portMu.Lock()
	defer portMu.Unlock()
	for ; len(ports) < n; nextPort++ {
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", nextPort)); err == nil {
			must(t, listener.Close())
			ports = append(ports, nextPort)
		}
	}
	return ports
}

var (
	portMu   sync.Mutex
	nextPort = 20000 + os.Getpid()%100*100
)

func (c *natsCluster) jetStream() jetstream.JetStream {
	var conn *nats.Conn
	waitFor(c.t, "NATS to start", func() (ok bool) {
		var err error
		conn, err = nats.Connect(c.urls, nats.MaxReconnects(-1))
		return err == nil
	})
	c.t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	must(c.t, err)
	return js
}

// logOf returns the stream behind a model.
func (c *natsCluster) logOf(model string) jetstream.Stream {
	js := c.jetStream()
	name, err := js.StreamNameBySubject(c.t.Context(), "accrete.rows."+model)
	must(c.t, err)
	stream, err := js.Stream(c.t.Context(), name)
	must(c.t, err)
	return stream
}

// nodes starts accrete servers called 0, 1 and so on.
func (c *natsCluster) nodes(n int, flags ...string) (all []*process) {
	for i := range n {
		all = append(all, serve(c.t, append([]string{"--nats", c.urls, "--node", fmt.Sprint(i)}, flags...)...).start())
	}
	for _, node := range all {
		node.ready()
	}
	return all
}
