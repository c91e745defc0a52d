// Package server is the HTTP face of a [cluster.Node]: the API under /v1, the Open
// Inference Protocol under /v2, metrics and the dashboard. docs/serve.md is its manual.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"example.com/accrete"
	"example.com/accrete/internal/apidocs"
	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/dashboard"
	"example.com/accrete/internal/kafka"
	"example.com/accrete/internal/server/alert"
	"example.com/accrete/internal/server/audit"
)

// A Config says how a server runs. A zero number or duration takes its default.
type Config struct {
	Kinds   []accrete.Kind // the defaults first
	Log     *slog.Logger
	Version string
	Kafka   *kafka.Service // without one, models cannot be given topics

	Tokens    []Token // with none, anybody may do anything
	AuditSize int64   // in bytes, past which the audit log drops its oldest sums and denials
	Alerts    alert.Config

	// Local says that only this machine can connect. Requests must then be addressed
	// to it or to one of Hosts, which keeps web pages from reaching the server.
	Local bool
	Hosts []string

	Timeout     time.Duration // for one request
	MaxBody     int64         // of rows, in bytes
	MaxFile     int64         // of a model
	MaxRequests int           // at once, of those that write and again of those that read
}

// WithDefaults returns the configuration that a server runs with.
func (c Config) WithDefaults() Config {
	c.Log = cmp.Or(c.Log, slog.New(slog.DiscardHandler))
	c.Timeout = cmp.Or(c.Timeout, time.Minute)
	c.MaxBody = cmp.Or(c.MaxBody, 32<<20)
	c.MaxFile = cmp.Or(c.MaxFile, 256<<20)
	c.AuditSize = cmp.Or(c.AuditSize, 1<<30)
	c.MaxRequests = cmp.Or(c.MaxRequests, 256)
	return c
}

// LargestBody is the most that MaxBody or MaxFile may be, as the log takes a request
// in one batch of messages.
const LargestBody = 480 << 20

// A Server is an [http.Handler].
type Server struct {
	config  Config
	node    *cluster.Node
	mux     *http.ServeMux
	api     huma.API
	load    *load
	metrics *metrics
	routes  []*route
	tokens  atomic.Pointer[keyring]
	audit   *audit.Log
	alerts  *alert.Monitor
}

// New returns a server of the node's models.
func New(node *cluster.Node, config Config) *Server {
	config = config.WithDefaults()
	s := &Server{config: config, node: node, mux: http.NewServeMux(), load: newLoad(&config)}
	s.tokens.Store(newKeyring(config.Tokens))
	s.audit, s.alerts = audit.Open(node, config.AuditSize, config.Log), alert.Start(node, config.Alerts)
	s.metrics = newMetrics(s)
	s.api = humago.New(s.mux, apiConfig(config.Version))
	s.addModelRoutes()
	s.addRowRoutes()
	s.addFileRoutes()
	s.addVersionRoutes()
	s.addSiteRoutes()
	s.addKafkaRoutes()
	s.addInferenceRoutes()
	s.addServiceRoutes()
	s.addTokenRoutes()
	s.addAuditRoutes()
	s.addAlertRoutes()
	s.addWholeFileRoutes()
	s.addDashboardRoutes()
	finishDescription(s.api.OpenAPI())
	page := dashboard.Handler()
	s.mux.Handle("GET /{$}", page)
	s.mux.Handle("GET /docs/{$}", http.RedirectHandler("/docs", http.StatusMovedPermanently))
	s.mux.Handle("GET /docs", apidocs.Handler(s.api.OpenAPI()))
	s.mux.Handle("GET /assets/", page)
	s.mux.HandleFunc("/", s.refuseUnknown)
	node.Answer(s.answer)
	return s
}

func apiConfig(version string) huma.Config {
	config := huma.DefaultConfig("accrete", cmp.Or(version, "unknown"))
	config.Info.Description = "Models that keep learning. Errors follow RFC 9457, and a missing value is null."
	// These come first at /docs.
	config.Tags = []*huma.Tag{{Name: "models"}, {Name: rowsTag}, {Name: "files"}, {Name: "versions"}}
	config.DocsPath = "" // huma's own page loads a script from the network
	config.SchemasPath, config.CreateHooks, config.Transformers = "", nil, []huma.Transformer{restate}
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", func(t reflect.Type, hint string) string {
		name := huma.DefaultSchemaNamer(t, hint)
		if t == reflect.TypeFor[audit.Event]() { // a model has events too
			name = "Audit" + name
		}
		return name
	})
	return config
}

// finishDescription describes errors as they are sent, and leaves replies open to the
// fields that a later release may add, which generated clients would else refuse.
func finishDescription(api *huma.OpenAPI) {
	schemas := api.Components.Schemas.Map()
	*schemas["ErrorModel"] = *huma.SchemaFromType(api.Components.Schemas, reflect.TypeFor[problem]())
	delete(schemas, "ErrorDetail")
	for name, schema := range schemas {
		if name != "Settings" && name != "Topics" {
			schema.AdditionalProperties = nil
		}
	}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := s.checkAddress(r); err != nil {
		writeProblem(w, r, err)
		return
	}
	s.mux.ServeHTTP(w, r)
}

// Serve answers on the listener until ctx is done, and then lets the requests under
// way finish. It uses TLS if there are certificates.
func (s *Server) Serve(ctx context.Context, listener net.Listener, certificates ...tls.Certificate) error {
	server := &http.Server{
		Handler: s, TLSConfig: &tls.Config{Certificates: certificates, MinVersion: tls.VersionTLS12},
		ReadHeaderTimeout: min(10*time.Second, s.config.Timeout), ReadTimeout: s.config.Timeout,
		WriteTimeout: 3 * s.config.Timeout,
		IdleTimeout:  2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(s.config.Log.Handler(), slog.LevelWarn),
	}
	stopped := make(chan error, 1)
	go func() {
		if len(certificates) > 0 {
			stopped <- server.ServeTLS(listener, "", "")
		} else {
			stopped <- server.Serve(listener)
		}
	}()
	select {
	case err := <-stopped:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.config.Timeout)
	defer cancel()
	if err := server.Shutdown(ctx); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
